import type { ContentBlock } from '@modelcontextprotocol/client';
import { LIST_TOOL, UNDO_TOOL } from '../../audit/history-changes.ts';
import type { ToolWords } from '../command-line.ts';
import { withConnection } from '../connection/open.ts';
import { callToTheEnd } from '../connection/pending-call.ts';
import { EXIT, UsageError } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { print, printJson, writeContent } from '../output.ts';
import { propertiesOf, toolArguments } from '../tool-arguments.ts';

/** Over MCP, sysgate answers an unknown name with a failed result, which a model gets to read. */
const saysNoSuchTool = ([first]: ContentBlock[]) => first?.type === 'text' && first.text.startsWith('There is no tool');

export async function callTool(given: Flags, name: string, words: ToolWords): Promise<void> {
  const needsOwnGateway = given.dryRun || name === LIST_TOOL || name === UNDO_TOOL;
  const flags = needsOwnGateway ? await (await import('../service-account.ts')).asServiceAccount(given) : given;
  if (flags.dryRun && (flags.config === undefined || flags.server !== undefined || flags.command)) {
    throw new UsageError(
      'A server cannot be asked what it would run. For --dry-run, give --config FILE and no server, or for the installed service run it as root.',
    );
  }
  await withConnection(flags, async (connection, signal) => {
    // A tool that is not listed may still be callable, so the gateway has the last word.
    const tool = (await connection.listTools()).find((listed) => listed.name === name);
    const args = toolArguments(words, propertiesOf(tool?.inputSchema));

    if (flags.dryRun) {
      const preview = (await connection.previewTool?.(name, args)) ?? '';
      return flags.json ? printJson({ preview }) : print(preview);
    }
    const result = await callToTheEnd(connection, { name, args }, signal);
    if (result.isError) process.exitCode = !tool && saysNoSuchTool(result.content) ? EXIT.notFound : EXIT.failed;
    if (flags.json) printJson(result);
    else writeContent(result.content, result.isError ? process.stderr : process.stdout);
  });
}
