// In the sandbox a healthy disk reads as read-only, and a healthy service as unreachable. A note says that it was the
// sandbox, and what to do instead.
import { type ToolResult, textOf } from '../../../catalog/content.ts';

const STOPPED =
  /Read-only file system|readonly database|not permitted|RefusedByShellRead|Could not resolve|name resolution|Couldn't connect|Failed to connect|Cannot open socket|no new privileges|effective uid is not 0/i;
/** With their errors turned off, these would fail without a word. */
const USES_NETWORK = /(^|[\s;&|(/])(curl|wget|ping|nc|ncat|dig|ssh|psql|pg_isready|mysql|redis-cli|docker)\s/;
const LISTS_MOUNTS = /(^|[\s;&|(])(mount|findmnt)\b(?! -N)|\/proc\/(self\/)?mount/;
const NAMES_PROCESS_OF_FILE = /(^|[\s;&|(])(lsof|fuser|(ss|netstat) +-\w*p)/;
const NAMES_OWNERS = /(^|[\s;&|(])(ls +-\w*l|ps|top|stat|id|namei|getfacl)\b|-user\b/;

interface Circumstances {
  readonly command: string;
  readonly busHasRefused: boolean;
  readonly seesOwners: boolean;
  readonly servesExecute: boolean;
}

function stderrOf(result: ToolResult): string {
  return /"stderr":"((?:[^"\\]|\\.)*)"/.exec(textOf(result))?.[1] ?? '';
}

export function notesOn(result: ToolResult, { command, busHasRefused, seesOwners, servesExecute }: Circumstances) {
  // A log that was read with success may well speak of a read-only disk.
  const complaints = result.isError ? textOf(result) : stderrOf(result);
  const wasStopped = STOPPED.test(complaints) || (result.isError && (busHasRefused || USES_NETWORK.test(command)));
  const instead = servesExecute ? ' For that, call shell_execute.' : '';
  const notes = [
    wasStopped &&
      `the sandbox of shell_read stopped this. It cannot write, signal a process, control a unit, or use the network or a socket.${instead}`,
    !wasStopped &&
      /Permission denied/.test(complaints) &&
      `the sandbox of shell_read has no rights to change anything, nor to read keys, sysgate's files and a home's hidden entries.${instead}`,
    LISTS_MOUNTS.test(command) &&
      'these are the sandbox\'s mounts, all read-only. "findmnt -N 1" shows the machine\'s.',
    NAMES_PROCESS_OF_FILE.test(command) && 'shell_read cannot see which process has a file or port open.',
    !seesOwners &&
      NAMES_OWNERS.test(command) &&
      'shell_read cannot see owners here: every user and group but your own shows as "nobody".',
  ];
  return notes.filter((note) => typeof note === 'string');
}
