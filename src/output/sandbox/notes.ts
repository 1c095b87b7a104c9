// A model that reads "Read-only file system" concludes that the disk is broken. A note says that it was the sandbox,
// and names the profile key that would allow what was refused.
import { type ToolResult, textOf, withNotes } from '../../catalog/content.ts';
import { expandHome } from '../../support/paths.ts';
import { formatBytes } from '../../support/units.ts';
import { fixWith, nameOf, type Sandbox } from './sandbox.ts';

const NO_NETWORK =
  /Address family not supported|EAFNOSUPPORT|Network is unreachable|ENETUNREACH|Temporary failure in name resolution|EAI_AGAIN|Could not resolve|Couldn't connect to server/i;
const REFUSED =
  /Permission denied|Operation not permitted|Access denied|authentication (required|failed)|(must be|as|are you) root|EACCES|EPERM/i;
const NO_MEMORY = /Cannot allocate|out of memory|MemoryError|memory exhausted|bad_alloc|allocation failed|SIGKILL/i;
const NO_PROCESS = /Resource temporarily unavailable|Cannot fork|can't start new thread/i;

/** What in the sandbox may have caused a failure with this text. */
function causesOf(text: string, sandbox: Sandbox): string[] {
  const { kind, network, hide, memoryMax, maxProcesses } = sandbox;
  const name = nameOf(sandbox);
  const causes: string[] = [];
  const isUnreachable =
    NO_NETWORK.test(text) || (kind === 'bubblewrap' && /Connection refused|ECONNREFUSED/.test(text));
  if (!network && isUnreachable) causes.push(`${name} has no network. ${fixWith(sandbox, '"network: true"')}`);
  if (/Read-only file system|file system is read-only|EROFS/i.test(text)) {
    causes.push(`${name} makes every path read-only that it does not list. ${fixWith(sandbox, 'the path in "write"')}`);
  }
  // A hidden folder with a writable part seems to hold nothing else.
  const namesHidden = hide.some((path) => text.includes(`${expandHome(path)}/`));
  if (namesHidden || (REFUSED.test(text) && hide.length > 0))
    causes.push(`${name} closes ${hide.join(', ')} with "hide".`);
  if (REFUSED.test(text) && !(kind === 'bubblewrap' && hide.length > 0)) {
    const fix = fixWith(sandbox, 'the "user", "groups" or "capabilities" that this needs', true);
    causes.push(`${name} has only the rights that it names, and none to sysgate's own files. ${fix}`);
  }
  if (
    kind === 'bubblewrap' &&
    /(^|[\s'"\u2018])(\/var)?\/(tmp|run)\/.*No such file|No such file.*\/(tmp|run)\/|to bus/m.test(text)
  ) {
    causes.push(`${name} has a /tmp and a /run of its own. ${fixWith(sandbox, 'the path in "write"')}`);
  }
  if (memoryMax !== undefined && NO_MEMORY.test(text)) {
    causes.push(`${name} allows ${formatBytes(memoryMax)} of memory. ${fixWith(sandbox, 'a higher "memoryMax"')}`);
  }
  if (maxProcesses !== undefined && NO_PROCESS.test(text)) {
    causes.push(`${name} allows ${maxProcesses} processes. ${fixWith(sandbox, 'a higher "maxProcesses"')}`);
  }
  return causes;
}

/** What is known of a command's sandbox before it runs. */
export interface SandboxFacts {
  readonly sandbox: Sandbox;
  /** These are noted even on a success. */
  readonly lacks: readonly string[];
}

/** Only the end of the output is searched, which is where a program says why it failed. */
const SEARCHED_LENGTH = 2048;

export function withSandboxNotes(result: ToolResult, { sandbox, lacks }: SandboxFacts): ToolResult {
  const causes = result.isError && lacks.length === 0 ? causesOf(textOf(result).slice(-SEARCHED_LENGTH), sandbox) : [];
  return withNotes(result, [...lacks, ...causes]);
}
