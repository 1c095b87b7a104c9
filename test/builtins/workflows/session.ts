import { expect } from 'vitest';
import { bootWorkstation, PASSWORDS } from '../../rigs/workstation.ts';

export const BUILDER_PASSWORD = 'Builder-pass-4';

const USER = 'admin';

/** In the question that zenity shows, these are the shortcuts of Yes and No. */
const KEYS = { yes: 'alt+y', no: 'alt+n' };

/** From the first row of a list to `index`. */
const toRow = (index) => ['Home', ...Array(index).fill('Down')];

/** Right puts the focus on the column of boxes, and OK is the last stop of Tab. */
const tickKeys = (indices) => [
  'Home',
  'Right',
  ...indices.flatMap((index) => [...toRow(index), 'space']),
  'shift+Tab',
  'space',
];

async function sessionOn(machine) {
  await machine.must(['bash', `${machine.checkout}/test/builtins/workflows/machine.sh`, BUILDER_PASSWORD]);
  const desktop = await machine.login(USER);
  // One workflow edits .bashrc, which is closed until a root names it.
  const config = '/opt/desktop.yaml';
  const preset = await machine.must(['cat', `${machine.checkout}/config/desktop.yaml`]);
  await machine.must(`cat > ${config}`, { input: preset.replace('roots: ["~"]', 'roots: ["~", "~/.bashrc"]') });
  // The client has only tool calls, so approvals come to the desktop.
  const client = await machine.connect(USER, { config });
  let calls = new AbortController();

  /** Something that the person does: waits for a window, types, presses keys, and sees it close. */
  const reply =
    (title, text, ...keys) =>
    async () => {
      const window = await desktop.window(title);
      if (text) await window.type(text);
      for (const key of keys) await window.press(key);
      await window.closed();
    };
  const approval = (answer) => reply('approval needed', '', KEYS[answer]);

  /** Cancels the call under way, so that its dialog is not left for the next test. */
  function giveUp(error) {
    calls.abort();
    calls = new AbortController();
    throw error;
  }

  /** Calls a tool as a model does under deferred loading, while the person gives each of `replies` in turn. */
  async function call(name, args, ...replies) {
    const request = { name: 'linux_system_tool_call', arguments: { name, arguments: args } };
    async function person() {
      for (const give of replies) await give();
    }
    const calling = client.callTool(request, { signal: calls.signal });
    const [answered, replied] = await Promise.allSettled([calling, person().catch(giveUp)]);
    const said = answered.status === 'fulfilled' ? answered.value.content[0].text : String(answered.reason);
    if (replied.status === 'rejected') throw new Error(`${replied.reason.message}\n${name} gave: ${said}`);
    return { text: said, isError: (await calling).isError ?? false };
  }

  async function json(name, args, ...replies) {
    const { text } = await call(name, args, ...replies);
    expect(text).toMatch(/^\{/);
    return JSON.parse(text);
  }

  const ask = (op, title, args, ...person) =>
    json('ask_user', { op, title, message: title, ...args }, reply(title, ...person));
  const output = async (script, user) => (await machine.must(script, { user })).replace(/\n$/, '');

  async function expectNotification(summary, text) {
    const shown = async () => (await desktop.notifications()).map((entry) => [entry.summary, entry.body]);
    await expect.poll(shown).toContainEqual([summary, expect.stringContaining(text)]);
  }

  return {
    ...{ client, call, approval, user: USER },
    asRoot: (script) => output(script, 'root'),
    asUser: (script) => output(script, USER),
    password: (text = PASSWORDS[USER]) => reply('Authentication required', text, 'Return'),
    polkitPassword: () => reply('Authentication', PASSWORDS[USER], 'Return'),
    shell: (command, args = {}) => json('shell_execute', { command, ...args }, approval('yes')),
    edit: async (args) => (await call('file_edit', args, approval('yes'))).text,
    async sudo(args, ...replies) {
      const result = await json('sudo_execute', args, ...replies);
      await expectNotification('Privileged command', args.command.split(' &&')[0]);
      return result;
    },
    async notify(title, message, urgency = undefined) {
      expect(await json('notify', { title, message, urgency })).toMatchObject({ success: true });
      await expectNotification(title, message);
    },
    confirm: async (title, message, answer) =>
      (await ask('confirmation', title, { message }, '', KEYS[answer])).confirmed,
    alert: (title, message) => ask('alert', title, { message }, '', 'Return'),
    input: (title, default_value, typed) => ask('input', title, { default_value }, typed, 'Return'),
    choose: (title, choices, index) => ask('choice', title, { choices }, '', ...toRow(index), 'Return'),
    tick: (title, choices, indices) => ask('multi_check', title, { choices }, '', ...tickKeys(indices)),
    close: () => client.close().finally(machine.stop),
  };
}

/** A workstation with a person at its desktop, and a model connected to the desktop preset. */
export async function openSession() {
  const machine = await bootWorkstation();
  return sessionOn(machine).catch(async (error) => {
    await machine.stop();
    throw error;
  });
}
