import { NotFoundError } from '../../support/errors.ts';
import { didYouMean } from '../../support/nearest.ts';
import { withConnection } from '../connection/open.ts';
import type { Flags } from '../flags.ts';
import { printable, printJson, printTable } from '../output.ts';

export function showResource(flags: Flags, uri: string): Promise<void> {
  return withConnection(flags, async (connection) => {
    const { resources, resourceTemplates } = await connection.listResources();
    const listed = new Map(
      [...resourceTemplates, ...resources].map((entry) => ['uri' in entry ? entry.uri : entry.uriTemplate, entry]),
    );
    const entry = listed.get(uri);
    if (!entry) {
      const hint = didYouMean(uri, listed.keys()) || ' "sysgate list-resources" names them all.';
      throw new NotFoundError(printable(`No resource "${uri}" is listed.${hint}`));
    }
    if (flags.json) return printJson(entry);
    const fields = { 'URI:': uri, 'Name:': entry.name, 'Type:': entry.mimeType, 'Description:': entry.description };
    printTable(Object.entries(fields).filter(([, value]) => value));
  });
}
