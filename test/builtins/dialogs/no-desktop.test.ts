import { describe, expect, test } from 'vitest';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { expectFlatSchema } from '../../helpers/flat-schema.ts';
import { connectAny } from '../../helpers/quick.ts';
import { textCalls } from '../../helpers/tasks.ts';
import { withoutDesktop } from './rig.ts';

const builtins = { dialogs: {} };

describe.each(['stdio-2025', 'stdio-2026'])('with no desktop, over %s', (kind) => {
  test('ask_user asks through the client, but never for a password', async () => {
    const forms = [];
    let reply;
    const client = await connectAny(kind, configFile({ builtins }), {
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
  const client = await connectAny('stdio-2025', configFile({ builtins }), { env: withoutDesktop(tempFolder()) });
  const call = textCalls(client);
  expect(await call('ask_user', { op: 'confirmation', message: 'M' })).toContain('neither DISPLAY nor WAYLAND_DISPLAY');
  expect(await call('ask_user', { op: 'choice', message: 'M' })).toContain('needs choices');
  expect(await call('xdg_open', { target: '/' })).toContain('There is no desktop');
  expect(await call('notify', { title: 'T', message: 'M' })).toContain('DBUS_SESSION_BUS_ADDRESS is not set');
  expect(JSON.parse(await call('get_dialog_backend_stats', {}))).toMatchObject({ display: null });
});

test('the toolset has flat schemas and two prompts', async () => {
  const client = await connectAny('stdio-2025', configFile({ builtins }));
  (await client.listTools()).tools.forEach(expectFlatSchema);
  const textOf = async (name) => (await client.getPrompt({ name })).messages[0].content.text;
  expect(await textOf('interactive_script_creation')).toMatch(/ask_user.*file_edit.*shell_execute/s);
  expect(await textOf('open_workspace')).toMatch(/ask_user.*xdg_open/s);
});
