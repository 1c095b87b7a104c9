import { expect, it } from 'vitest';
import { run } from './rig.ts';

it.each([
  [':; seq 1 1000000 | head -n 3', '1\n2\n3\n', 0],
  ['seq 1 1000000 | head -n 1 && echo done', '1\ndone\n', 0],
  ['set -e; x=$(yes | head -1); echo "$x `yes | head -1`"', 'y y\n', 0],
  ['yes | tr y n |& head -1 # comment', 'n\n', 0],
  ['while echo a; do :; done | head -1', 'a\n', 0],
  ['! yes | head -1', 'y\n', 1],
  ['false | head', '', 1],
  ['yes | head -1 | (cat; exit 141)', 'y\n', 141],
  ['set +e; (exit 3) | (exit 4) | true; echo "${PIPESTATUS[*]} $?"', '3 4 0 4\n', 0],
  ['true | true; echo "${PIPESTATUS[*]}"', '0 0\n', 0],
  ['set +e; false; echo $? | cat', '1\n', 0],
  ['set +o pipefail; false | true', '', 0],
  ['set -e; false | true; echo reached', '', 1],
  ['set -e; echo a | while read -r x; do false; echo reached; done', '', 1],
  ['set -eu; yes | head -1 | while read -r x; do echo "$x"; done', 'y\n', 0],
  ['yes |\n  head -1\necho $LINENO', 'y\n3\n', 0],
  ['cat <<E | head -1\na\nb\nE\necho c', 'a\nc\n', 0],
  ['yes | cat <<E\na\nE\necho $?', 'a\n0\n', 0],
  ['echo "$(true | cat <<E\na\nE\n)"', 'a\n', 0],
  ['cat <<E\n$(yes | head -1; echo $?)\nE', 'y\n0\n', 0],
  ['case a in a) yes | head -1;; esac', 'y\n', 0],
  ['f() { yes | head -1; }; f | { cat | cat; }', 'y\n', 0],
])('%j', async (command, stdout, status) => {
  const stderr = expect.stringMatching(status === 0 ? /^$/ : /^((Stopped at line|A script stops) .*\n)*$/);
  expect(await run(command)).toMatchObject({ stdout, stderr, status });
});
