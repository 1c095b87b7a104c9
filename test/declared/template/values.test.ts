import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { samples } from '../../helpers/quick.ts';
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
    ['b={{x}}; git log "${b#origin/}"', 'origin/--output=M', 'refused'],
    ['docker exec box bash -euo pipefail -c "echo {{x}}"', ';touch M', 'error'],
    ['echo "echo {{x}}" | docker exec -i box sh', ';touch M', 'refused'],
    ['sshpass -e ssh h echo {{x}}', ';touch M', 'refused'],
    ['SSH="ssh h"; $SSH echo {{x}}', ';touch M', 'error'],
    ['printf -v c "echo %s" {{x}}; sh -c "$c"', ';touch M', 'error'],
    [`env V={{x}} bash -c 'echo $((V))'`, ARITHMETIC, 'error'],
    [': ${n:={{x}}}; echo $((n+1))', ARITHMETIC, 'error'],
    [`perl -ne 'print if /a/' -- {{x}}`, 'touch M|', 'refused'],
    ['sqlite3 -readonly db {{x}}', '.shell touch M', 'error'],
    ['echo "all:;@true" > Makefile; make ENV={{x}}', '$(shell touch M)', 'refused'],
    ...['`touch M`', 'a; touch M', 'a && touch M', 'a | touch M', 'a\ntouch M', 'a > M'].map((value) => [
      `echo 'all:;@echo $(ENV)' > Makefile; make ENV={{x}}`,
      value,
      'refused',
    ]),
    [`echo 'all:;@ENV=$(ENV) true' > Makefile; make ENV={{x}}`, 'a touch M', 'refused'],
    [`echo 'all:;@echo $(ENV)' > Makefile; ENV={{x}} make`, 'a; touch M', 'refused'],
    [`echo 'all:;@echo $(ENV)' > Makefile; export ENV={{x}}; sudo -E make`, '$(shell touch M)', 'refused'],
    ['git -c alias.a={{x}} a', '!touch M', 'error'],
    ['tar cf a.tar f; tar xf a.tar --to-command={{x}}', 'touch M', 'error'],
  ])('%s does not run %j', async (command, value, defence) => {
    const shop = workshop();
    execFileSync('sh', ['-c', 'git init -q; sqlite3 db "create table t (a)"'], { cwd: shop.folder });
    expect(await shop.isReal(command, value)).toBe(true);
    expect(await shop.defence(command, value)).toBe(defence);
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
  ])('%s works with %j', async (command, value, stdout) => {
    const { problems, call } = workshop().compile(command);
    expect(problems).toMatchObject(command.includes('make') ? [{ severity: 'note' }] : []);
    expect(await call(value)).toEqual({ stdout, status: 0, ran: false });
  });
});

it('refuses a file name that bash would expand again', async () => {
  const { call } = workshop().compile('date >& "log-{{x}}.txt"', { type: 'filename' });
  expect((await call('$(touch M)')).refusal).toBe(
    '"x" holds "$", which bash would expand after ">&". The config can write "&>" instead. Send another value.',
  );
});

it.each([
  [`psql -c "select 1 where u = '{{x}}'"`, `psql -v x={{x}} <<< "select :'x'"`],
  [`jq '.users[] | select(.name == "{{x}}")' f`, 'jq --arg x {{x}}'],
  ['rsync -e "ssh -i {{x}}" a b:', 'enum'],
])('guards %s, and names the safe form at load and in a refusal', (command, safeForm) => {
  const { problems, render } = compile(command);
  expect(problems).toMatchObject([{ severity: 'note', message: expect.stringContaining(safeForm) }]);
  expect(() => render({ x: 'a b' })).toThrow(safeForm);
  expect(() => render({ x: 'ann' })).not.toThrow();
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
    ['docker exec -i box sh', 'echo {{x}}', 'refused'],
    ['read -r line; eval "echo $line"', '{{x}}', 'error'],
    ['cat', '{{x}}', 'harmless'],
  ])('for %s', async (command, stdin, defence) => {
    const shop = workshop();
    expect(await shop.isReal(command, ';touch M', stdin)).toBe(defence !== 'harmless');
    expect(await shop.defence(command, ';touch M', {}, stdin)).toBe(defence);
  });
});

it.each([
  'f() { [[ $1 =~ ^[a-z]+$ ]] || return; sh -c "echo $1"; }; f {{x}}',
  'read -r n rest <<< "5 {{x}}"; echo $((n))',
  `printf -v q %q {{x}}; ssh h "ls -- '$q'"`,
  'read -r n < <(echo {{x}} | sed "s/[^0-9]//g"); echo $((n))',
  'read -r n <<< {{x}}; echo "$n" | grep -qx "[0-9]*" || exit; echo $((n))',
  'manage ssh restart {{x}}',
])('only guards where the script may have made the value safe: %s', (command) => {
  expect(compile(command).problems).toMatchObject([{ severity: 'note' }]);
});

it('doubts a word that can name a variable with free text in arithmetic', () => {
  const specs = { x: {}, w: { type: 'word' } };
  expect(compile('a={{x}}; echo $(( {{w}} ))', specs).problems).toMatchObject([{ severity: 'note' }]);
});

const levels = Array.from({ length: 30 }, (_, at) => `f${at}() { f${at + 1}; f${at + 1}; }`);

it.each([
  ['functions that each call the next twice', `${levels.join('\n')}\nf0; ls {{x}}`],
  ['200 nested substitutions', `echo ${'$(echo '.repeat(200)}{{x}}${')'.repeat(200)}`],
  ['5,000 nested substitutions', `echo ${'"$(echo '.repeat(5000)}{{x}}${')"'.repeat(5000)}`],
  ['a value that doubles', `s={{x}}\n${'s="$s$s"\n'.repeat(20)}echo "$s"`],
  ['fixed text that doubles', `s=abc\n${'s="$s$s"\n'.repeat(40)}echo "$s" {{x}}`],
  ['a list that doubles', `set -- {{x}}\n${'set -- "$@" "$@"\n'.repeat(40)}echo "$@"`],
])('refuses %s as too involved', (_, command) => {
  expect(compile(command).problems).toMatchObject([
    { severity: 'error', message: expect.stringMatching(/too involved to check|nesting/) },
  ]);
});

it('follows a loop over thousands of items', () => {
  const { render } = compile('{{#each x}}ls -- /srv/{{this}}\n{{/each}}', { x: { type: 'array' } });
  expect(() => render({ x: Array(samples(3000)).fill('a') })).not.toThrow();
});

it.each([
  ['rsync -a web:/srv/{{x}} out/', 'report (1) *.txt'],
  ['rsync -a -s web:/srv/{{x}} out/', 'a;touch M'],
  ['rsync -a -- {{x}} out/', 'R&D'],
  ['rsync -a ./{{x}} out/', '12:00 R&D'],
])('%s still copies %j', async (command, value) => {
  expect(await workshop().defence(command, value)).toBe('harmless');
});
