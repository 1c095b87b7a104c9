// In a script that was joined from a tool's `source` and its `command`, a comment heads each part.

export const COMMAND_HEADING = '# sysgate: the command';
const SOURCE_HEADING = '# sysgate: from ';

const plainName = (name: string) => name.replace(/[^\w.+-]/g, '_');

export const sourceHeading = (fileName: string): string => SOURCE_HEADING + plainName(fileName);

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
