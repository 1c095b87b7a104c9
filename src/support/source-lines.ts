// In a script that was joined from a tool's `source` and its `command`, a comment heads each part.

export const COMMAND_HEADING = '# sysgate: the command';
const SOURCE_HEADING = '# sysgate: from ';

const plainName = (name: string) => name.replace(/[^\w.+-]/g, '_');

export const sourceHeading = (fileName: string): string => SOURCE_HEADING + plainName(fileName);

/** The script for a person who reads a call: its command, below the names of the files that it draws on. */
export function withSourceFolded(script: string): string {
  const lines = script.split('\n');
  const start = lines.indexOf(COMMAND_HEADING);
  const headings = lines.slice(0, start).filter((line) => line.startsWith(SOURCE_HEADING));
  const files = headings.map((line) => line.slice(SOURCE_HEADING.length));
  return start < 0 ? script : [`# with the functions of ${files.join(', ')}`, ...lines.slice(start + 1)].join('\n');
}

/** Each line of the script as its author counts it: "3" in the command, or "3 of lib.sh". */
export function linesAsWritten(script: string): string[] {
  let number = 0;
  let file = '';
  return script.split('\n').map((line) => {
    const headsAFile = line.startsWith(SOURCE_HEADING);
    if (headsAFile || line === COMMAND_HEADING) {
      file = headsAFile ? ` of ${plainName(line.slice(SOURCE_HEADING.length))}` : '';
      number = -1;
    }
    return `${++number}${file}`;
  });
}
