import { withConnection } from '../connection/open.ts';
import type { Flags } from '../flags.ts';
import { printJson, printTable } from '../output.ts';

export function listResources(flags: Flags): Promise<void> {
  return withConnection(flags, async (connection) => {
    const { resources, resourceTemplates } = await connection.listResources();
    if (flags.json) return printJson({ resources, resourceTemplates });
    printTable([
      ...resources.map(({ uri, description }) => [uri, description] as const),
      ...resourceTemplates.map(({ uriTemplate, description }) => [uriTemplate, description] as const),
    ]);
  });
}
