// After `home=$(look_up "$user")`, `rm -r "/home/$home"` takes all of /home if nothing was found. No check of a value
// can see that, so the script itself makes sure.

import type { Command, SyntaxNode } from 'unbash';
import { applyEdits, around, canRewrite, commandsIn, descendants, lineOf } from './bash.ts';

const DESTROYS = /^(rm|shred) |^(find|rsync) (.* )?--?delete\b|^ch(own|grp|mod) (.* )?-\w*R/;
/** In a word with no quotes: `/srv/$name`, `/srv/$name/*` or `$name/`. */
const LAST_NAME = /^[^-].*\/\$(\w+)[/*]*$|^\/?\$(\w+)\/[/*]*$/;
const REFUSE =
  'echo "A name that the script looked up is empty, so a whole folder would be changed. That was not done." >&2; ' +
  '(exit "${_MCP_FAILURE-1}")';

const withoutQuotes = (text: string) => text.replace(/\$\{(\w+)\}/g, '$$$1').replaceAll('"', '');

/** The variables that get a command's output or a line of input. */
function lookedUpIn(tree: SyntaxNode): Set<string> {
  const outputs = descendants(tree).flatMap((node) =>
    node.type === 'Assignment' && /^\w+="?(\$\((?!\()|`)/.test(node.text) ? node.name : [],
  );
  const reads = commandsIn(tree).filter(({ name }) => name?.text === 'read');
  return new Set([...outputs, ...reads.flatMap(({ args }) => args.map(({ text }) => text))]);
}

export function refuseEmptyLookups(script: string, tree: SyntaxNode): string {
  const nodes = descendants(tree, canRewrite);
  const destroyers = nodes.filter((node): node is Command => node.type === 'Command' && DESTROYS.test(lineOf(node)));
  if (destroyers.length === 0) return script;
  const lookedUp = lookedUpIn(tree);
  const assignments = nodes.filter((node) => node.type === 'Assignment');

  const lookupIn = (path: string) => LAST_NAME.exec(path)?.find((name) => lookedUp.has(name));

  /** What must hold, in `[[ ]]`, for a path not to lack its last name. */
  function conditionFor(path: string): string | undefined {
    const direct = lookupIn(path);
    if (direct) return `\${${direct}-unset}`;
    // The path may have been put together before, as in `dir=/srv/$name`, and the name may have changed since.
    const variable = /^\$(\w+)[/*]*$/.exec(path)?.[1];
    const values = assignments.filter(({ name }) => name === variable).map(({ text }) => text.replace(/^\w+=/, ''));
    const earlier = values.map(withoutQuotes).map(lookupIn).find(Boolean);
    return earlier && `(\${${earlier}-unset} || \${${variable}-} != */)`;
  }

  const edits = destroyers.flatMap((command) => {
    const conditions = command.args.flatMap(({ text }) => conditionFor(withoutQuotes(text)) ?? []);
    if (conditions.length === 0) return [];
    return around(command, `if [[ ${conditions.join(' && ')} ]]; then `, `; else ${REFUSE}; fi`);
  });
  return applyEdits(script, edits);
}
