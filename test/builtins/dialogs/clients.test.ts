import { spawnSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';
import { isGuarded } from '../../../src/linux/dialogs/guard.ts';
import { runCli } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { expectFlatSchema } from '../../helpers/flat-schema.ts';
import { isRunning } from '../../helpers/processes.ts';
import { connect, startServer } from '../../helpers/server.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn, textCalls } from '../../helpers/tasks.ts';
import { startX11, x11Needs } from '../../rigs/x11.ts';
import { withoutDesktop } from './rig.ts';

const builtins = { dialogs: {} };

describe.each(['stdio-2025', 'stdio-2026'])('with no desktop, over %s', (kind) => {
  test('ask_user asks through the client, but never for a password', async () => {
    const forms = [];
    let reply;
    const client = await connect(kind, configFile({ builtins }), {
      env: withoutDesktop(tempFolder()),
      capabilities: { elicitation: { form: {} } },
      prepare: (fresh) =>
        fresh.setRequestHandler('elicitation/create', ({ params }) => {
          forms.push(params.message);
          return reply;
        }),
    });
    const ask = (op) => textCalls(client)('ask_user', { op, title: 'T', message: op, choices: ['a', 'b', 'c'] });
    const accept = (content) => ({ action: 'accept', content });
    const rows = [
      ['confirmation', accept({ answer: true }), { confirmed: true }],
      ['confirmation', accept({ answer: false }), { confirmed: false }],
      ['confirmation', { action: 'decline' }, { confirmed: false }],
      ['confirmation', { action: 'cancel' }, { confirmed: false, cancelled: true }],
      ['choice', accept({ answer: 'b' }), { selected: 'b', index: 1 }],
      [
        'multi_check',
        accept({ choice_0: true, choice_1: false, choice_2: true }),
        { selected: ['a', 'c'], indices: [0, 2] },
      ],
      ['input', accept({ answer: 'text' }), { input: 'text' }],
      ['alert', accept({}), { acknowledged: true }],
    ];
    for (const [op, given, fields] of rows) {
      reply = given;
      expect(JSON.parse(await ask(op))).toEqual({
        cancelled: false,
        timed_out: false,
        backend: 'elicitation',
        ...fields,
      });
    }
    expect(await ask('password')).toMatch(/There is no desktop.*\nA password is never asked/);
    expect(forms).toEqual(rows.map(([op]) => `T\n${op}`));
  });
});

test('with no desktop and no elicitation, each tool says what is missing', async () => {
  const client = await connect('stdio-2025', configFile({ builtins }), { env: withoutDesktop(tempFolder()) });
  const call = textCalls(client);
  expect(await call('ask_user', { op: 'confirmation', message: 'M' })).toContain('neither DISPLAY nor WAYLAND_DISPLAY');
  expect(await call('ask_user', { op: 'choice', message: 'M' })).toContain('needs choices');
  expect(await call('xdg_open', { target: '/' })).toContain('There is no desktop');
  expect(await call('notify', { title: 'T', message: 'M' })).toContain('DBUS_SESSION_BUS_ADDRESS is not set');
  expect(JSON.parse(await call('get_dialog_backend_stats', {}))).toMatchObject({ display: null });
});

test('the toolset has flat schemas and two prompts', async () => {
  const client = await connect('stdio-2025', configFile({ builtins }));
  (await client.listTools()).tools.forEach(expectFlatSchema);
  const textOf = async (name) => (await client.getPrompt({ name })).messages[0].content.text;
  expect(await textOf('interactive_script_creation')).toMatch(/ask_user.*file_edit.*shell_execute/s);
  expect(await textOf('open_workspace')).toMatch(/ask_user.*xdg_open/s);
});

describeNeeding('a gateway on a desktop', x11Needs, () => {
  let desktop;
  beforeAll(async () => {
    desktop = await startX11();
    return desktop.stop;
  });
  const env = () => ({ ...withoutDesktop(''), ...desktop.env });

  test('an unanswered dialog becomes a task, whose password reaches no file or log', async () => {
    const stateDir = tempFolder();
    const config = configFile({ builtins, stateDir, promoteAfterSeconds: 1 });
    const server = await startServer(config, { env: env(), args: ['--auth', 'none'] });
    const call = textCalls(await connect('http-2025', server));
    const id = taskIdIn(await call('ask_user', { op: 'password', title: 'Slow', message: 'M' }));
    const window = await desktop.window('Slow');
    await window.type('hunter-two');
    await window.press('Return');
    await expect.poll(() => call('TaskStatus', { taskID: id })).toContain('hunter-two');
    await server.stop();
    expect(spawnSync('grep', ['-r', id, stateDir]).status).toBe(0);
    expect(spawnSync('grep', ['-r', 'hunter-two', stateDir]).status).toBe(1);
    expect(server.stderr()).not.toContain('hunter-two');
  });

  test('a call that waits at the approval dialog is pending, also where ask_user is not on offer', async () => {
    const tools = [{ name: 'T', description: 'A test.', command: 'echo ran', confirm: true }];
    const config = configFile({
      builtins: { dialogs: { tools: ['notify'], backend: 'zenity' } },
      tools,
      promoteAfterSeconds: 1,
    });
    const call = textCalls(await connect('stdio-2025', config, { env: env() }));
    const handle = await call('T', {});
    expect(handle).toMatch(/^Status: pending\n.*Not run yet.*dialog/s);
    await (await desktop.window('approval needed')).click('Yes');
    expect(await call('TaskStatus', { taskID: taskIdIn(handle), waitSeconds: 30 })).toMatch(
      /^Status: completed.*ran$/s,
    );
  });

  test('other processes see the guard; a killed gateway leaves no dialog and no guard', async () => {
    const server = await startServer(configFile({ builtins, auth: 'none' }), { env: env() });
    const call = textCalls(await connect('http-2025', server));
    call('ask_user', { op: 'alert', title: 'Orphan', message: 'M' }).catch(() => {});
    const window = await desktop.window('Orphan');
    expect(isGuarded(desktop.env)).toBe(true);
    await server.stop('SIGKILL');
    await expect.poll(() => isRunning(window.pid)).toBe(false);
    expect(isGuarded(desktop.env)).toBe(false);
  });

  test('doctor tells a desktop from none', async () => {
    const doctor = (given) => runCli(['doctor', '--config', configFile({ builtins })], { env: given });
    expect((await doctor(env())).stdout).toContain(`The display is ${desktop.env.DISPLAY}.`);
    expect((await doctor(withoutDesktop(tempFolder()))).stdout).toContain('systemctl --user import-environment');
  });
});
