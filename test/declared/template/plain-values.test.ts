import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { tempFolder } from '../../helpers/files.ts';
import { toolWith } from '../../helpers/gateway.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { commandsIn, compile, run } from './rig.ts';
import { workshop } from './stand-ins.ts';

const errorsOf = (command, x) => compile(command, { x }).problems.filter(({ severity }) => severity === 'error');

it.each(commandsIn('runs-a-word.txt'))('does not load $command, whatever the value must look like', ({ command }) => {
  for (const x of [{}, { type: 'word' }, { validator: '^[a-z]+$' }]) {
    expect(errorsOf(command, x), JSON.stringify(x)).toMatchObject([{ message: expect.stringContaining('allowCode') }]);
  }
  expect(errorsOf(command, { enum: ['ls'] })).toEqual([]);
  expect(errorsOf(command, { allowCode: true })).toEqual([]);
});

it.each(commandsIn('takes-plain-values.txt'))('loads $command, and takes $heading', ({ command, heading }) => {
  const { problems, render } = compile(command);
  expect(problems.filter(({ severity }) => severity !== 'note')).toEqual([]);
  expect(() => render({ x: heading })).not.toThrow();
});

it.each([
  [
    `psql -c "select count(*) from users where name = '{{x}}'"`,
    ['ann', 'José', 'a.b@example.test', ''],
    ["x'; delete from users; --", 'a b', 'a\\'],
  ],
  ['psql -c "delete from users where id = {{x}}"', ['7', '-1'], ['id', '1--', '1+1']],
  ['mysql -e "select * from {{x}} where id = 1"', ['app.users'], ['a,b', 'a--', 'a/*']],
  [`curl --json '{"cents": 100, "reason": "{{x}}"}' http://localhost`, ['late'], ['x", "cents": 99999, "n": "', 'a\\']],
  [`printf '{"a": [%s]}' {{x}} | curl -d @- http://localhost`, ['1.5'], ['1,2', '1],"b":[2']],
  [`curl -d '{"a": "{{json x}}"}' http://localhost`, ['a'], [', 1, ']],
  [`echo '{"name": "{{x}}"}' > settings.json`, ['a'], ['a"']],
  ['[ -e f ] && n={{x}} || n=1; psql <<E\ndelete from users where id = $n\nE', ['7'], ['id']],
  ['[ -e f ] && n={{x}} || n=b; curl -d @- http://localhost <<E\n{"a": "$n"}\nE', ['a'], ['a"']],
  ['kubectl apply -f - <<E\nkind: Namespace\nmetadata:\n  name: {{x}}\nE', ['a-b'], ['a\n---\nkind: Pod']],
  ['ldapsearch -x "(uid={{x}})"', ['ann'], ['*', 'a)(b=c']],
  ['nft add rule inet filter input ip saddr {{x}} drop', ['192.0.2.0/24'], ['192.0.2.1 accept; flush ruleset']],
  [`psql <<E\n-- Ann's query\ndelete from users where id = {{x}}\nE`, ['7'], ['id']],
  ['ssh web systemctl status {{x}}', ['getty@tty1.service', 'xn--a'], ['a;b', 'a b', '-H', 'a*']],
  [`sed -i 's/^a=.*/a={{x}}/' f`, ['1.2:3'], ['b/e', 'b&']],
  [`sed -i 's,^a=.*,a={{x}},' f`, ['/srv/a'], ['b,e']],
  [`sed -n '{{x}}p' f`, ['1,20'], ['1ereboot']],
  [`awk '/{{x}}/' f`, ['eth0'], ['a/,/b']],
  ['read -r n <<< {{x}}; echo $((n))', ['5'], ['_MCP_VAR_y', 'a[1]']],
])('guards %s behind a validator that allows anything', (command, good, bad) => {
  const { problems, render } = compile(command, { x: { validator: '.*' } });
  expect(problems).toMatchObject([{ severity: 'note' }]);
  for (const x of good) expect(() => render({ x }), x).not.toThrow();
  for (const x of bad) expect(() => render({ x }), x).toThrow(/"x" (may hold only|starts with)/);
});

it.each([
  ['curl -d "name={{x}}&role=user" http://localhost', 'a&role=admin', '--data-urlencode'],
  ['curl -d {{x}} http://localhost', '@/etc/hosts', '--data-raw'],
])('refuses in %s the value %s', (command, x, safeForm) => {
  expect(() => compile(command).render({ x })).toThrow(safeForm);
  expect(() => compile(command).render({ x: 'two words' })).not.toThrow();
  expect(() => compile(command.replace('-d', safeForm)).render({ x })).not.toThrow();
});

it.each([
  [
    `curl -d '<user><name>{{x}}</name></user>' http://localhost`,
    "Ann O'Neil &amp; co",
    ['a</name><admin>', 'a & b'],
    'XML',
  ],
  ['cat > user.xml <<E\n<user name="{{x}}"/>\nE', 'two words', ['a" admin="1', 'a<'], 'XML'],
  [`body=$(printf '<a>%s</a>' {{x}}); curl -d "$body" http://localhost`, 'a', ['<b/>'], 'XML'],
  ['curl "http://localhost/s?q={{x}}&limit=1"', 'a/b?c', ['a&admin=1', 'a#'], '--data-urlencode'],
  ['wget -O- "$API/s?n=1&q={{x}}"', 'a', ['a&admin=1'], '--data-urlencode'],
  ['curl -X DELETE http://localhost/users/{{x}}/sessions', 'ann', ['ann#', 'ann?'], 'cut off'],
  ['curl -X DELETE http://localhost/users/{{x}}', 'ann', ['[1-99]', '{ann,bob}'], 'curl -g'],
  ['curl -H "X-Reason: {{x}}" http://localhost', 'two words', ['a\r\nX-User: root'], 'another header'],
  ['find /var/log -name "{{x}}*" -delete', 'old', ['', '*', undefined], 'everything'],
  ['find /var/log -name {{x}} -exec rm {} +', '*.gz', ['*', '*.*'], 'everything'],
  ['git -C /srv/app clean -fd -- {{x}}', 'build', ['.', '*', './'], 'everything'],
  ['find /var/log -name "{{x}}*" -print0 | xargs -0 rm --', 'old', ['', '*'], 'everything'],
  ['find /var/log -mtime +{{x}} -delete', '7', ['-1'], 'negative'],
  ['git -C /srv/app checkout {{x}}', 'main', ['.', '*'], 'everything'],
  ['git -C /srv/app restore -- {{x}}', 'a.txt', ['.', '*'], 'everything'],
  ['pkill -f -- {{x}}', 'worker', ['', '.*'], 'everything'],
  [`sqlite3 app.db "delete from users where name like '{{x}}%'"`, 'test', [''], 'everything'],
])('keeps the value to its own place in %j', (command, good, bad, said) => {
  const { render } = compile(command);
  expect(() => render({ x: good })).not.toThrow();
  for (const x of bad) expect(() => render({ x }), x).toThrow(said);
});

it.each([
  ['echo "usage: add <name>, not {{x}}"', '<a>'],
  ['curl "http://localhost/s?{{x}}"', 'a=1&b=2'],
  ['curl -g http://localhost/{{x}}', 'a[1]?b'],
  ['find /var/log -name "{{x}}*"', ''],
  ['find /var/log -name "app{{x}}.log" -delete', ''],
  [`sqlite3 app.db "select * from users where name like '{{x}}%'"`, ''],
])('lets %j have %j', (command, x) => expect(() => compile(command).render({ x })).not.toThrow());

it('takes a unit in the command of ssh, unless its name has an escape', () => {
  const { render } = compile('ssh web systemctl restart {{x}}', { x: { type: 'unit' } });
  expect(() => render({ x: 'getty@tty1.service' })).not.toThrow();
  expect(() => render({ x: 'a\\x2db.mount' })).toThrow('may hold only');
});

it('does not load a value that is decoded on its way to code', () => {
  const command = `psql -c "select '$(base64 -d <<< {{x}})'"`;
  expect(errorsOf(command, { type: 'word' })).toHaveLength(1);
});

it.each([
  ['/opt/jobs/{{x}}.sh', { type: 'word' }],
  ['bash /opt/jobs/{{x}}.sh', { validator: '^[a-z-]+$' }],
  ['psql -f {{x}}', { type: 'file', under: '/srv/sql' }],
  ['eval "$(docker-machine env {{x}})"', { type: 'word' }],
  ['gunzip -c -- {{x}} | psql app', {}],
  ['f() { case $1 in uptime|date) "$1";; esac; }; f {{x}}', {}],
])('loads %s, where a value only chooses among what the author has put there', (command, x) => {
  expect(errorsOf(command, x)).toEqual([]);
});

it('passes any text through printf %q, and refuses what another shell than bash would misread', async () => {
  const { call } = workshop().compile('ssh h "printf %s $(printf %q {{x}})"');
  expect(await call(`it's; touch M`)).toEqual({ stdout: `it's; touch M`, status: 0, ran: false });
  expect((await call(`\u0001'; touch M`)).refusal).toContain('control character');
});

describe('{{json x}}', () => {
  const text = `x", "cents": 99999, "n": "\\ \n $(a) '`;

  it.each(
    [
      `printf %s '{"reason": {{json x}}}'`,
      'printf %s "{\\"reason\\": {{json x}}}"',
      'cat <<E\n{"reason": {{json x}}}\nE',
      ['printf', '%s', '{"reason": {{json x}}}'],
    ].map((command) => [command]),
  )('carries any text in %j', async (command) => {
    expect(JSON.parse((await run(command, { x: {} }, { x: text })).stdout)).toEqual({ reason: text });
  });

  it('keeps the type of a value, in stdin and env too', async () => {
    const call = await toolWith({
      command: 'cat; echo "$BODY"',
      stdin: '{"a": {{json list}}, "b": {{json n}}, "c": {{json none}}}\n',
      env: { BODY: '{{json text}}' },
      parameters: [
        'text',
        { name: 'list', type: 'array' },
        { name: 'n', type: 'number' },
        { name: 'none', required: false },
      ],
    });
    const lines = (await call({ text, list: [text], n: 1.5 })).text.split('\n');
    expect(lines.map((line) => JSON.parse(line))).toEqual([{ a: [text], b: 1.5, c: null }, text]);
  });

  it('is named where stdin has a value between quotes of JSON', async () => {
    const call = await toolWith({ command: 'cat', stdin: '{"reason": "{{x}}"}', parameters: ['x'] });
    expect((await call({ x: text })).text).toContain('Write {{json x}}');
    expect((await call({ x: 'late' })).text).toBe('{"reason": "late"}');
  });
});

describeNeeding('with a real database', { sqlite3: hasProgram('sqlite3') }, () => {
  it('keeps the rows that a lookup was asked to delete', async () => {
    const db = join(tempFolder({}), 'db');
    execFileSync('sqlite3', [db, "create table users (name); insert into users values ('ann')"]);
    const command = `sqlite3 ${db} "select count(*) from users where name = '{{name}}'"`;
    const call = await toolWith({ command, parameters: ['name'], readOnly: true });
    expect((await call({ name: "x'; delete from users; --" })).text).toContain('"name" may hold only letters');
    expect((await call({ name: 'ann' })).text).toBe('1');
  });
});

describeNeeding('with a real curl', { curl: hasProgram('curl') }, () => {
  it('sends the amount that the config gives, whatever the reason holds', async () => {
    const server = createServer((request, response) => request.pipe(response)).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const refund = (reason) =>
      toolWith({
        command: `curl -s --json '{"cents": 100, "reason": ${reason}}' http://127.0.0.1:${server.address().port}/`,
        parameters: ['reason'],
      });
    const reason = 'x", "cents": 99999, "n": "';
    const [inQuotes, asJson] = [await refund('"{{reason}}"'), await refund('{{json reason}}')];
    expect(await inQuotes({ reason })).toMatchObject({
      isError: true,
      text: expect.stringContaining('{{json reason}}'),
    });
    expect(JSON.parse((await asJson({ reason })).text)).toEqual({ cents: 100, reason });
  });
});

describe('a secret', () => {
  it.each(
    [
      'curl -H "Authorization: Bearer {{x}}" http://localhost',
      'p={{x}}; mysql -p"$p"',
      'env TOKEN={{x}} deploy',
      'sudo TOKEN={{x}} deploy',
      'login "$(base64 <<< {{x}})"',
      'f() { login "$1"; }; f {{x}}',
      '/bin/echo {{x}}',
      ['echo', '{{x}}'],
    ].map((command) => [command]),
  )('is no argument in %j', (command) => {
    expect(errorsOf(command, { secret: true })).toMatchObject([
      { message: expect.stringContaining('"stdin" or "env"') },
    ]);
    expect(errorsOf(command, { secret: true, allowInArguments: true })).toEqual([]);
  });

  it.each([
    'curl -H @<(echo "Authorization: Bearer {{x}}") http://localhost',
    'TOKEN={{x}} deploy',
    "printf '%s\\n' {{x}} | login --password-stdin",
    'usermod -p "$(openssl passwd -6 -stdin <<< {{x}})" ann',
    '[ {{x}} = a ] && echo same',
  ])('stays out of sight in %s', (command) => {
    expect(compile(command, { x: { secret: true } }).problems).toEqual([]);
  });
});

it.each([
  'fleet web {{command}}',
  'fleet run web {{x}}',
  'psexec.py admin@web {{x}}',
  'ddev exec {{x}}',
  'fleet --run {{x}}',
])('takes only plain values in %s, where a name says that they are run', (command) => {
  const { render } = compile(command, { x: {}, command: {} });
  expect(() => render({ x: 'status', command: 'status' })).not.toThrow();
  expect(() => render({ x: 'a; b', command: 'a; b' })).toThrow('letters, digits');
});
