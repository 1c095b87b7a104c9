import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compileCommand } from '../../../src/declared/template/command.ts';
import { tempFolder } from '../../helpers/files.ts';
import { toolWith } from '../../helpers/gateway.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { start } from './rig.ts';

const OLD_BASH = process.env.SYSGATE_TEST_BASH44;

/** Each is followed by a line that must not run. Then what is said, and the codes to ignore. */
const STOPS = [
  ['cd /missing', 'line 1 (cd)'],
  ['true\n\nfalse > new.sql', 'line 3 (false)'],
  [':\nfalse |\n  cat', 'line 2 (false, cat)'],
  [":\nawk '\nBEGIN { exit 3 }\n' \\\n x", 'line 2 (awk)'],
  ['f() {\n  false\n  echo reached\n}\nf', 'line 2 (false)'],
  ['(\n  cd /missing\n  echo reached\n)', 'line 2 (cd)'],
  ['for x in 1 2; do\n  false\n  echo reached\ndone', 'line 2 (false)'],
  ['echo a | while read -r x; do\n  false\n  echo reached\ndone', 'line 2 (false)'],
  ['{ false; echo reached; } | cat', 'line 1'],
  ['f() { false; echo reached; }; f | cat', 'line 1'],
  ["eval 'false; echo reached' | cat", 'line 1'],
  [':\nx=$(false; echo reached >&2)', 'line 2'],
  ['x=$(false)/$(true)', 'line 1'],
  ['f() { local x=$(false); }; f', 'line 1'],
  ['export X="$(cat /missing)"', 'line 1'],
  [':\ncd "$(false)"', 'line 2 (cd, false)'],
  ['ls "$(dirname "`false`")" | cat', 'line 1'],
  ['echo "$(false)" > new.sql', 'line 1'],
  ['cat <<< "$(false)"', 'line 1'],
  ['for db in $(false); do :; done', 'line 1'],
  [':\n:\n{ echo a; } > /missing/new.sql', 'line 3'],
  ['while read -r x; do :; done < /missing', 'line 1'],
  ['echo "sum: $(cksum /missing)"', 'line 1'],
  ['echo "Found: $(grep -c x /missing)"', 'line 1'],
  [':\ncat > site.conf <<E\nupstream $(false);\nE', 'line 2 (cat'],
  ['cat <<E | cat\n`false`\nE', 'line 1'],
  ['while read -r x; do echo reached; done <<< "$(false)"', 'line 1'],
  [':\nwhile read -r x; do\n  :\ndone < <(echo a; false)', 'line 4'],
  ['mapfile -t old < <(ls /missing | sort)', 'line 1'],
  ['cat <(true) <(false) <(true) | cat', 'line 1'],
  ['cat <(grep x /missing)', 'line 1'],
  ['diff <(echo a) <(sort /missing)', 'line 1', [1]],
  ['comm -23 <(echo reached) <(false) | cat', 'line 1'],
  ['echo reached | grep -vxFf <(false) | cat', 'line 1'],
  ['false & true &\nsleep 0.1\nwait', 'line 3 (wait)'],
  ['for x in 0 3; do (exit $x) & done; wait', 'line 1'],
  ['case $(false) in a) ;; *) echo reached;; esac', 'line 1'],
  ['echo a | tee >(cat > /dev/null; sleep 0.1; false) | cat', 'line 1'],
  ["awk 'NR==FNR { next } 1' <(echo a; false) <(echo reached) | while read -r x; do echo $x; done", 'line 1'],
  [':\nfalse | while read -r x; do :; done', 'line 2'],
  ['sh -c "exit 2" | grep x', 'line 1', [1]],
  ['cat <(sh -c "exit 2" | grep x)', 'line 1'],
  ['true > >(gzip > /missing/a.gz)', 'line 1'],
  ['true && false', 'line 1'],
  ['end() { :; exit; }; trap end EXIT; cat /dev/null && :; false', 'line 1'],
  ['echo reached "$(false)" > /dev/stdout & wait', 'line 1'],
  ['false & true & wait $!; wait', 'line 1'],
  ['cat /missing | grep x | sort', 'line 1', [1]],
  ['find . -maxdepth 0 -exec cp /missing {} \\;', 'line 1 (find)'],
  ['f() { cp /missing a; echo reached; }; true || f || exit; f', 'line 1'],
  ['ls "${dir:-$(false)}"', 'line 1'],
  [': "${dir:=$(false)}"', 'line 1'],
  ['a=1; ls ${a:+"${b-$(false)}"}', 'line 1'],
  ['a=1; ls "${a#$(false)}"', 'line 1'],
  ['echo $((1 + $(false) + 1))', 'line 1'],
  ['for ((n = $(false) + 0; n < 1; n++)); do :; done', 'line 1'],
  ['A=1 B=$(false) env', 'line 1'],
  ['false & a=$!; true & wait $a $!', 'line 1'],
  ['for x in 3 0; do (exit $x) & all+=($!); done; wait "${all[@]}"', 'line 1'],
  ['false | sh -c "exit 123"', 'line 1', [123]],
  ['x=$(false | sh -c "exit 123")', 'line 1', [123]],
  ['n=$(grep -c x /missing)', 'line 1'],
  ['n=$(cat /missing | grep -c x)', 'line 1'],
  ['first=$(grep x /dev/null | head -1)', 'line 1'],
  ["read -rd '' text <<E\n$(false)\nE", 'line 1'],
  ['false\nif [ $? -eq 0 ]; then :; fi', 'line 1'],
  ['f() { false; echo reached; }\nf\nif [ $? -ne 0 ]; then exit 1; fi', 'line 1'],
  ['sh -c "exit 3"\nif [ $? -ne 0 ]; then echo restored; exit 1; fi', 'restored'],
  ['false | cat\ncode=$?\nif ((code)); then echo "restored $code"; exit $code; fi', 'restored 1'],
  ['name=$(:)\nrm -rv "$PWD/$name"', 'looked up is empty'],
  ['name=`:`; dir="$PWD/${name}"\nrm -rf "$dir"/*', 'looked up is empty', [1]],
  ['find "$PWD/$(:)" -mindepth 1 -delete', 'looked up is empty'],
  ['echo | while read -r name; do chmod -R u+r ./$name/; done', 'looked up is empty'],
  ['set +e\nfalse\nset -e\nfalse', 'line 4'],
  ['trap "echo bye" EXIT\nfalse', 'line 2'],
  ['x=$((1 / 0))', 'division by 0'],
  ['false\nsh -c "exit 2"', 'line 2 (sh)', [1]],
  ['false\n(sh -c "exit 2"; :)', 'line 2', [1]],
  ['false\nset +e\nset -e\nsh -c "exit 2"', 'line 4', [1]],
  ['false\ntrap "echo oops" ERR\nsh -c "exit 2"', 'oops', [1]],
  ['cd /missing', 'line 1 (cd)', [1]],
  ['(cd /missing; echo reached)', 'line 1', [1, 125]],
  ['cd /missing || exit 1', 'ended early with code 1', [1]],
  ['trap "echo bye" EXIT\ndie() { exit; }\nfalse || die', 'ended early with code 1', [1]],
  [': "${unset:?}"', 'parameter null', [1, 127]],
  ['x=$((1 / 0))', 'division by 0', [1]],
];

/** Each runs to its end, and prints this. */
const GOES_ON = [
  ['if false; then :; fi; false || echo a; false && echo b; ! true', 'a\n'],
  ['f() { false; echo a; }; if f; then echo b; fi', 'a\nb\n'],
  ['ls "$(false)" 2>&- || echo a', 'a\n'],
  ['set +e\nf() { false; echo $?; }; f; (false; echo a); ls -d /$(false); false | cat', '1\na\n/\n'],
  ['echo "Found: $(grep -c x /dev/null)"; [ -z "$(false)" ]', 'Found: 0\n'],
  ['while read -r x; do :; done < <(grep x /dev/null); cat <(ls /missing 2>/dev/null) <(false || true)', ''],
  ['echo "a$(ls /missing 2>/dev/null)"; systemctl() { echo b; return 3; }; echo "$(systemctl is-active x)"', 'a\nb\n'],
  ['cat <<E\n$(echo a) $(grep -c x /dev/null) \\$(false)\nE\ncat <<"E"\n$(false)\nE', 'a 0 $(false)\n$(false)\n'],
  ['false || cat <<E\n$? $(echo a)\nE', '1 a\n'],
  ['head -1 <(yes); read -r x < <(yes | cat); echo $x; cat <(printf "a\\0b") | wc -c', 'y\ny\n3\n'],
  ['if cat <(false); then echo a; fi; diff <(echo a) <(echo b) >/dev/null || echo $?', 'a\n1\n'],
  ['f() { local n; while read -r n; do ((n == 0)) || f $((n - 1)); echo $n; done < <(echo $1); }; f 1', '0\n1\n'],
  ['comm -23 <(printf "a\\nb\\n") <(echo a); echo c | grep -vFf <(grep x /dev/null)', 'b\nc\n'],
  ['exec 3< <(echo a); cat <&3; set +e; cat <(false); echo $?', 'a\n0\n'],
  ['set -u; wait; sleep 9 & kill -9 $!; true & wait', ''],
  ['f() { cat <(echo a); { echo b; } < /dev/null; true & wait; }; bash -c "$(declare -f f); f"', 'a\nb\n'],
  ['echo a | tee >(sleep 0.1; cat > copy) >(grep x) | cat; cat copy', 'a\na\n'],
  ['echo a > >(sleep 0.1; gzip > a.gz); zcat a.gz', 'a\n'],
  ['case $(grep x /dev/null) in "") echo a;; esac', 'a\n'],
  ['a=1; echo "${a:-$(echo ran >&2)}" ${b:+$(false)} "${b:-$(echo c)}"; : "${b:=$(echo d)}"; echo $b', '1 c\nd\n'],
  ['echo $(($(grep -c x /dev/null) + $(echo 2))); seq $(($(grep -c x /dev/null) + 1))', '2\n1\n'],
  ['expr "a$(false)" || echo b; none=; true & wait $none', 'b\n'],
  ['grep -q x /dev/null && :; [ -f a ] && :; ((0)) && :; ! : && :; no=false; $no && :; cat a 2>/dev/null && :', ''],
  ['sh -c "exit 3" && echo a; (exit 1) && echo b; [ "$(sh -c "exit 1")" = c ] && echo c; echo d', 'd\n'],
  ['has() { grep -q x /dev/null; }; is() { [[ -f a ]]; }; has && :; is && :', ''],
  ['for x in 1 0; do sh -c "exit $x" && break; done; sh -c "exit 1" && ok=1; sh -c "exit 1" && : || :', ''],
  ['f() { sh -c "exit 3" && :; }; f || echo $?; if f && :; then :; fi; sh -c "exit 4" && :; echo $?', '3\n4\n'],
  ['set +e; sh -c "exit 3" && echo a; [ "$(sh -c "exit 3")" ]; set -e', ''],
  ['sh -c "exit 3" && echo a; [ -z "$(sh -c "exit 3")" ]', '', [3]],
  ['echo a > f; [ "$(< f)" = a ]; [[ -z $(grep x f) || $(sh -c "exit 3") ]]; [ -z "$(ls b 2>/dev/null)" ]', ''],
  ['[ "$(yes | head -1)" = y ]; yes | head -1 && echo a', 'y\na\n'],
  ['until [ "$(test -f f || exit 7; echo a)" ]; do touch f; sleep 0; done', ''],
  ['f() { sh -c "exit 3" && echo a; echo b; }; bash -c "$(declare -f f); f"', 'b\n'],
  ['seq 2 | while read -r n; do [ $n = 1 ] && echo $n; done; echo a | cat', '1\na\n'],
  ['echo a | grep b | grep c; sh -c "echo a; exit 1" | grep a', 'a\n', [1]],
  ['f() { sh -c "exit 3"; echo a; }; f || true; g() { grep x /dev/null; sh -c "exit 3"; }; g || echo $?', 'a\n3\n'],
  ['touch f; find . -name g -o -type f -exec echo {} ";"; find f -exec grep x {} \\;', './f\n'],
  ['IFS=_; f() { mkdir d; echo "$_"; touch d; :; }; f && :', 'd\n'],
  ['up() { out=$(sh -c "exit 7"); [[ $out ]]; }; up || echo a; curl() { return 7; }; curl -o /dev/null x && :', 'a\n'],
  ['left() { grep x /dev/null; }; [[ $(left) ]] || echo a', 'a\n'],
  ['if ! { sh -c "exit 3" && :; }; then echo a; fi', 'a\n'],
  ['false & wait $! || echo a; wait', 'a\n'],
  ['n=$(grep -c x /dev/null); f() { local m="$(grep x /dev/null | wc -l)"; echo $n $m; }; f', '0 0\n'],
  ['if n=$(grep -c x /dev/null); then :; else echo a; fi; n=`grep -ci x /dev/null`; echo $n', 'a\n0\n'],
  ['read -r -d \'\' text <<E\n$(echo a)\nb\nE\necho "$text"', 'a\nb\n'],
  ['grep -q x /dev/null\nif [ $? -eq 0 ]; then echo a; else echo b; fi', 'b\n'],
  ['sh -c "exit 3" <<E\nE\nif [ $? -ne 3 ]; then exit 1; fi', ''],
  ['mkdir a b; n=$(echo a); rm -r "./$n"; n=$(:); rm -f $n "./x$n" ./$n/x; [ -z "$n" ] || rm -r "./$n"; ls', 'b\n'],
  ['mkdir a; while read -r n; do dir=./$n; done <<< a; rm -r "$dir"; ls', ''],
  ['n=0; ((n++)); let m=0; while ((n--)); do echo a; done', 'a\n'],
  ['{ yes; echo more; } | head -1; f() { yes | cat; }; f | head -1', 'y\ny\n'],
  ['expr $(echo 1 + 2) + "$(expr "$(echo 3)")"; a=1 b=$(echo $a)$(echo 2); echo $b', '6\n12\n'],
  ['cat "$(echo -)" <<E\na\nE\nfor x in $(echo b); do basename $(echo $x); done > /dev/stdout | cat', 'a\nb\n'],
  ['f() { echo a; false; } 2> /dev/null; f || echo $?', 'a\n1\n'],
  ['shopt -s extglob\ncase a in @(a|b)) echo a;; esac', 'a\n'],
  ['set -u; sleep "$(echo 0)" & wait $!; echo $0 $# | wc -w', '2\n'],
  ['false; echo $?; false | true; echo "${PIPESTATUS[*]}"', '1\n1 0\n', [1]],
  ['set -euo pipefail\nf() { false; echo a; }; f; (false; echo b); x=$(false; echo c); echo $x', 'a\nb\nc\n', [1]],
  ['false\nset +e\nsh -c "exit 2"', '', [1]],
];

/** Each goes on as in bash, and the call fails. Then the line and the code that are named. */
const FAILS_AT_THE_END = [
  [':\nsh -c "exit 3" > a && echo skipped', 'line 2 (sh, echo) failed with exit code 3'],
  ['true && cp /missing a && echo skipped', 'line 1'],
  ['cd /missing && echo skipped', 'line 1', [1]],
  ['curl() { return 22; }; curl -fsSo new.conf x && echo skipped', 'exit code 22'],
  ['curl() { return 22; }; curl -fsSo /dev/shm/new.conf x && echo skipped', 'exit code 22'],
  ['echo a > /dev/shm/missing/a && echo skipped', 'line 1'],
  ['git() { return 128; }; git tag v1 && echo skipped', 'exit code 128'],
  ['grep x /missing > a && echo skipped', 'exit code 2'],
  ['sh -c "exit 3" | grep x > a && echo skipped', 'exit code 3'],
  ['save() { cp /missing a; }; save && echo skipped', 'line 1'],
  ['echo skipped "$(cat /missing)" | cat > a && echo skipped', 'line 1'],
  ['seq 3 | while read -r x; do\n  cp /missing a && echo skipped\n  :\ndone', 'line 2'],
  ['trap : EXIT; IFS=,; set -u; cat /missing - <<E > a && echo skipped\na\nE', 'line 1'],
  ['if [ -z "$(ls /missing)" ]; then :; else echo skipped; fi', 'exit code 2'],
  ['[[ -n `ls /missing` ]] && echo skipped', 'line 1'],
  ['if (($(ls /missing | wc -l) > 0)); then echo skipped; fi', 'line 1'],
  ['a=/missing b=$(cat $a) c=$(:)', 'line 1'],
  ['true "$(cat /missing)" & wait $!', 'line 1'],
  ['save() {\n  cp /missing a\n  echo saved\n}\nall() { save; }\nall || exit 1', 'line 2 (cp)'],
  ['save() { true && cat /missing | sort > a; :; }; if save; then :; fi', 'line 1'],
  ['(cd /missing; :) && :', 'line 1', [1]],
  ['cp /missing status && n=$((n + 1))', 'line 1'],
];

function cases(bash) {
  function run(script, ignored) {
    const { argv, env } = compileCommand(script, [], import.meta.dirname, {}, ignored).render({});
    return start({ argv: [bash, ...argv.slice(1)], env }, tempFolder(), { joinsStderr: true });
  }

  test.each(STOPS.map(([script, said, ignored = []]) => ({ script, said, ignored })))(
    'stops: $script, ignoring $ignored',
    async ({ script, said, ignored }) => {
      const { status, stdout } = await run(`${script}\necho reached`, ignored);
      expect(stdout).toContain(said.replace(/^line/, 'Stopped at line'));
      expect(stdout).not.toContain('reached');
      expect([0, ...ignored]).not.toContain(status);
    },
  );

  test.each(GOES_ON.map(([script, printed, ignored = []]) => ({ script, printed, ignored })))(
    'goes on: $script, ignoring $ignored',
    async ({ script, printed, ignored }) => {
      expect(await run(`${script}\necho end`, ignored)).toMatchObject({ status: 0, stdout: `${printed}end\n` });
    },
  );

  test.each(FAILS_AT_THE_END.map(([script, said, ignored = []]) => ({ script, said, ignored })))(
    'goes on, and fails at the end: $script, ignoring $ignored',
    async ({ script, said, ignored }) => {
      const { status, stdout } = await run(`${script}\necho end`, ignored);
      expect(stdout).toMatch(/end\nA command in line .*\n$/);
      expect(stdout).toContain(said);
      expect(stdout).not.toContain('skipped');
      expect([0, ...ignored]).not.toContain(status);
    },
  );

  test.each([
    ['trap : EXIT; [ -z "$(ls /missing)" ] && exit 0; echo more', [], 2],
    ['cp /missing a && :; exec true', [], 1],
    ['cp /dev/null a && :; exec true', [], 0],
    ['cd /missing && grep x a', [1], 125],
    ['cd / && false | sh -c "exit 123"', [123], 1],
  ])('%j, ignoring %j, ends with %i', async (script, ignored, status) =>
    expect((await run(script, ignored)).status).toBe(status),
  );

  test.each([
    'echo a\nfalse',
    'echo a\nexit 1',
    'if true; then echo a; false || exit; else :; fi',
    "trap 'exit $?' EXIT; echo a; false",
  ])('an ignored code at the end is the exit code: %j', async (script) =>
    expect(await run(script, [1])).toMatchObject({ status: 1, stdout: 'a\n' }),
  );
}

describe('in this bash', () => cases('bash'));
describeNeeding('in bash 4.4', { 'its path in SYSGATE_TEST_BASH44': OLD_BASH }, () => cases(OLD_BASH));

test.each([
  ['cd /missing\nrm -rf ./*\necho cleaned', 'Stopped at line 1 (cd).'],
  ['dump() { return 2; }\ndump > new.sql\nrm old.sql', 'Stopped at line 2 (dump).'],
  ['PASSWORD=hunter2 false -phunter2\nrm old.sql', 'Stopped at line 1 (false).'],
])('the tool %j fails, names the line, and deletes nothing', async (command, said) => {
  const workingDir = tempFolder();
  writeFileSync(join(workingDir, 'old.sql'), 'rows');
  const { isError, text } = await (await toolWith({ command, workingDir }))();
  expect({ isError, isKept: existsSync(join(workingDir, 'old.sql')) }).toEqual({ isError: true, isKept: true });
  expect(text).toContain(said);
  expect(text).not.toContain('hunter2');
});

test.each(['ls /missing | grep x', 'ls /missing* | grep x', 'ls /missing | grep x | sort'])(
  "grep's ignored code does not hide the failure before it in %s",
  async (command) => {
    const call = await toolWith({ command, ignoreExitCodes: [1] });
    expect(await call()).toMatchObject({ isError: true, text: expect.stringContaining('exit code 2') });
  },
);

test('a find command alone fails if what it runs does', async () => {
  const call = await toolWith({ command: 'find /dev/null -exec cat {} {{file}} \\;', parameters: ['file'] });
  expect(await call({ file: '/missing' })).toMatchObject({ isError: true, text: expect.stringContaining('/missing') });
  expect(await call({ file: '/dev/null' })).toMatchObject({ isError: false });
});

test("xargs's ignored code does not hide that find failed", async () => {
  const call = await toolWith({
    command: 'find {{dir}} -type c | xargs grep x',
    parameters: ['dir'],
    ignoreExitCodes: [123],
  });
  expect(await call({ dir: '/missing' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('exit code 1.'),
  });
  expect(await call({ dir: '/dev/null' })).toMatchObject({ isError: false });
});

test("a tool's ignoreExitCodes let its script go on, and a file with its own #! is left as it is", async () => {
  const ignoring = await toolWith({ command: 'grep x /dev/null\necho end', ignoreExitCodes: [1] });
  expect(await ignoring()).toMatchObject({ isError: false, text: 'end' });
  const command = join(tempFolder(), 'own.sh');
  writeFileSync(command, '#!/bin/bash\nfalse\necho {{word}}\n', { mode: 0o755 });
  const own = await toolWith({ command, parameters: ['word'] });
  expect(await own({ word: 'end' })).toMatchObject({ isError: false, text: 'end' });
});
