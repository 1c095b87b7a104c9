const COMMENT_OR_BLANK_LINE = /^ *(#.*)?\n/gm;
const SOURCE_LINE = /^ *source \S*\/([\w-]+)\.sh$/gm;

/**
 * A shell file as one text that needs no file, with no comments. Each line `source FOLDER/NAME.sh`, which ShellCheck
 * follows too, is replaced by `files[NAME]`.
 */
export function oneScript(text: string, files: Readonly<Record<string, string>> = {}): string {
  const include = (_: string, name: string) => {
    const file = files[name];
    if (file === undefined) throw new Error(`${name}.sh is not among the files given.`);
    return oneScript(file, files);
  };
  return text.replace(COMMENT_OR_BLANK_LINE, '').replace(SOURCE_LINE, include).trimEnd();
}
