import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { compile } from './rig.ts';
import { workshop } from './stand-ins.ts';

const ARITHMETIC = 'a[$(touch M)]';

const PROGRAMS = ['git', 'perl', 'sqlite3', 'jq', 'make', 'prlimit'];

describeNeeding('with real programs', Object.fromEntries(PROGRAMS.map((name) => [name, hasProgram(name)])), () => {
  it.each([
    ['date >& "log-{{x}}.txt"', '$(touch M)', 'refused'],
    [`sh -c 'git log "$1"' -- {{x}}`, '--output=M', 'refused'],
    ['kubectl exec pod -- git log {{x}}', '--output=M', 'refused'],
    ['prlimit --cpu=5 -- git log {{x}}', '--output=M', 'refused'],
    ['b={{x}}; git log "${b#origin/}"', 'origin/--output=M', 'warning'],
    ['docker exec box bash -euo pipefail -c "echo {{x}}"', ';touch M', 'error'],
    ['echo "echo {{x}}" | docker exec -i box sh', ';touch M', 'warning'],
    ['sshpass -e ssh h echo {{x}}', ';touch M', 'warning'],
    ['SSH="ssh h"; $SSH echo {{x}}', ';touch M', 'error'],
    ['printf -v c "echo %s" {{x}}; sh -c "$c"', ';touch M', 'error'],
    [`env V={{x}} bash -c 'echo $((V))'`, ARITHMETIC, 'error'],
    [': ${n:={{x}}}; echo $((n+1))', ARITHMETIC, 'error'],
    [`perl -ne 'print if /a/' -- {{x}}`, 'touch M|', 'warning'],
    ['sqlite3 -readonly db {{x}}', '.shell touch M', 'warning'],
    ['echo "all:;@true" > Makefile; make ENV={{x}}', '$(shell touch M)', 'refused'],
    ...['`touch M`', 'a; touch M', 'a && touch M', 'a | touch M', 'a\ntouch M', 'a > M'].map((value) => [
      `echo 'all:;@echo $(ENV)' > Makefile; make ENV={{x}}`,
      value,
      'refused',
    ]),
    [`echo 'all:;@echo $(ENV)' > Makefile; ENV={{x}} make`, 'a; touch M', 'warning'],
    [`echo 'all:;@echo $(ENV)' > Makefile; export ENV={{x}}; sudo -E make`, '$(shell touch M)', 'warning'],
    ['git -c alias.a={{x}} a', '!touch M', 'warning'],
    ['tar cf a.tar f; tar xf a.tar --to-command={{x}}', 'touch M', 'warning'],
  ])('%s does not run %j', (command, value, defence) => {
    const shop = workshop();
    execFileSync('sh', ['-c', 'git init -q; sqlite3 db "create table t (a)"'], { cwd: shop.folder });
    expect(shop.isReal(command, value)).toBe(true);
    expect(shop.defence(command, value)).toBe(defence);
  });

  it.each([
    [`echo 'all:;@echo "$$ENV"' > Makefile; make -s ENV={{x}}`, 'prod', 'prod\n'],
    ['echo ENV={{x}}', 'prod', 'ENV=prod\n'],
    ['declare -A m; m[{{x}}]=1; echo "${!m[@]}" "${m[{{x}}]}"', ARITHMETIC, `${ARITHMETIC} 1\n`],
    ['echo "{{x}}"', '- item', '- item\n'],
    ['[ "{{x}}" = a ] || echo other', '-', 'other\n'],
    ['grep -e {{x}} f', '-b', '-b\n'],
    ["jq --arg v {{x}} -n '$v'", '-1', '"-1"\n'],
    ['date -d {{x}} +ok', '-1 hour', 'ok\n'],
    ['find . -mtime {{x}} -name f', '-7', './f\n'],
    [`sh -c 'printf %s "$1"' sh {{x}}`, '-a', '-a'],
    ['date >& "log-{{x}}.txt"; ls log-*', 'a b', 'log-a b.txt\n'],
  ])('%s works with %j', (command, value, stdout) => {
    const { problems, call } = workshop().compile(command);
    expect(problems).toEqual([]);
    expect(call(value)).toEqual({ stdout, status: 0, ran: false });
  });
});

it('refuses a file name that bash would expand again', () => {
  const { call } = workshop().compile('date >& "log-{{x}}.txt"', { type: 'filename' });
  expect(call('$(touch M)').refusal).toBe(
    '"x" holds "$", which bash would expand after ">&". The config can write "&>" instead. Send another value.',
  );
});

it.each([
  [`psql -c "select 1 where u = '{{x}}'"`, `psql -v x={{x}} <<< "select :'x'"`],
  [`jq '.users[] | select(.name == "{{x}}")' f`, 'jq --arg x {{x}}'],
  ['rsync -e "ssh -i {{x}}" a b:', 'enum'],
  ['b={{x}}; git log "${b#origin/}"', 'Put "--end-of-options" before that argument'],
])('warns of %s, with the safe form', (command, safeForm) => {
  expect(compile(command).problems).toMatchObject([
    { severity: 'warning', message: expect.stringContaining(safeForm) },
  ]);
});

it.each([
  ['echo {{x}}', '-n'],
  ['grep -e -e {{x}}', '-b'],
  ['v={{x}}; grep -e $v f', 'a -r'],
  ['v={{x}}; [ $v = a ]', '-v a -o a'],
  ['find . -exec grep -e {{x}} -name {{x}} ";"', '-delete'],
  ['git log -m {{x}}', '--output=M'],
])('still refuses the option in %s with %j', (command, x) => {
  expect(() => compile(command).render({ x })).toThrow(/take it for an option/);
});

describe('stdin', () => {
  it.each([
    ['bash', 'echo {{x}}', 'error'],
    ['ssh h bash -s', 'echo {{x}}', 'error'],
    ['docker exec -i box sh', 'echo {{x}}', 'warning'],
    ['read -r line; eval "echo $line"', '{{x}}', 'error'],
    ['cat', '{{x}}', 'harmless'],
  ])('for %s', (command, stdin, defence) => {
    const shop = workshop();
    expect(shop.isReal(command, ';touch M', stdin)).toBe(defence !== 'harmless');
    expect(shop.defence(command, ';touch M', {}, stdin)).toBe(defence);
  });
});

it.each([
  'f() { [[ $1 =~ ^[a-z]+$ ]] || return; sh -c "echo $1"; }; f {{x}}',
  'read -r n rest <<< "5 {{x}}"; echo $((n))',
  'printf -v q %q {{x}}; ssh h "ls -- $q"',
  'read -r n < <(echo {{x}} | sed "s/[^0-9]//g"); echo $((n))',
  'read -r n <<< {{x}}; echo "$n" | grep -qx "[0-9]*" || exit; echo $((n))',
  'manage ssh restart {{x}}',
])('only warns where the script may have made the value safe: %s', (command) => {
  expect(compile(command).problems).toMatchObject([{ severity: 'warning' }]);
});

it('doubts a word that can name a variable with free text in arithmetic', () => {
  const specs = { x: {}, w: { type: 'word' } };
  expect(compile('a={{x}}; echo $(( {{w}} ))', specs).problems).toMatchObject([{ severity: 'warning' }]);
});

it('warns, and ends, where a script is too involved to follow', () => {
  const levels = Array.from({ length: 30 }, (_, at) => `f${at}() { f${at + 1}; f${at + 1}; }`);
  const { problems, render } = compile(`${levels.join('\n')}\nf0; ls {{x}}`);
  expect(() => render({ x: '-l' })).toThrow(/take it for an option/);
  expect(problems).toMatchObject([{ severity: 'warning', message: expect.stringContaining('too long to follow') }]);
});

it.each([
  ['rsync -a web:/srv/{{x}} out/', 'report (1) *.txt'],
  ['rsync -a -s web:/srv/{{x}} out/', 'a;touch M'],
  ['rsync -a -- {{x}} out/', 'R&D'],
  ['rsync -a ./{{x}} out/', '12:00 R&D'],
])('%s still copies %j', (command, value) => {
  expect(workshop().defence(command, value)).toBe('harmless');
});
