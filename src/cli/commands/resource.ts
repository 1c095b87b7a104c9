import { withConnection } from '../connection/open.ts';
import type { Flags } from '../flags.ts';
import { printJson, writeResource } from '../output.ts';

export function readResource(flags: Flags, uri: string): Promise<void> {
  return withConnection(flags, async (connection) => {
    const { contents } = await connection.readResource(uri);
    if (flags.json) printJson({ contents });
    else for (const part of contents) writeResource(part);
  });
}
