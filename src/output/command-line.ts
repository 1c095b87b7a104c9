import type { Command } from '../process/command.ts';
import { shellWord } from '../support/quoting.ts';

interface Shown extends Pick<Command, 'argv' | 'pipedTo' | 'stdin'> {
  /** Only the variables that carry the call's values: the config's own may be secrets. */
  readonly env: Command['env'];
  /** The script that `argv` has bash run. */
  readonly script?: string;
  readonly cwd?: string;
}

/** A quoted variable means what its value means as a quoted word, but not in a here-document, where quotes are text. */
function withValuesInPlace(script: string, env: Command['env']): string {
  if (script.includes('<<')) return script;
  return script.replace(/(?<=^|[\s=|(])"\$\{(_MCP_\w+)\}"(?=$|[\s;|&)<>])/g, (variable, name) => {
    const value = env[name];
    return value === undefined ? variable : shellWord(value);
  });
}

function variablesNamedIn(text: string, env: Command['env']): [string, string][] {
  const variables = Object.entries(env);
  if (variables.length === 0) return variables;
  const words = new Set(text.match(/\w+/g));
  return variables.filter(([name]) => words.has(name));
}

/** A command for a person who has to approve it, or who reads the history. It is shown, and never run. */
export function commandLineOf({ argv, pipedTo = [], script, env, cwd, stdin }: Shown): string {
  const programs = [argv, ...pipedTo].map((words) => words.map(shellWord).join(' '));
  const text = script === undefined ? programs.join(' | ') : withValuesInPlace(script.trim(), env);
  const variables = variablesNamedIn(text, env);
  return [
    ...(cwd ? [`cd ${shellWord(cwd)}`] : []),
    ...variables.map(([name, value]) => `${name}=${shellWord(value)}`),
    text,
    ...(stdin === undefined ? [] : [`# stdin: ${JSON.stringify(stdin)}`]),
  ].join('\n');
}
