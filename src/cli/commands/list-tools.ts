import { withConnection } from '../connection/open.ts';
import type { Flags } from '../flags.ts';
import { printJson, printTable } from '../output.ts';

export function listTools(flags: Flags): Promise<void> {
  return withConnection(flags, async (connection) => {
    const tools = await connection.listTools();
    if (flags.json) printJson({ tools });
    else printTable(tools.map(({ name, description }) => [name, description]));
  });
}
