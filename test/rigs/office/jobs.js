// Two everyday jobs, done as a model would do them. `act(tool, args)` calls a desktop tool and gives its text.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';

/** The ref on the first line that matches. */
export function refIn(text, pattern = /./) {
  const line = text.split('\n').find((known) => /ref_\d+:/.test(known) && known.match(pattern));
  assert(line, `Nothing matches ${pattern} in\n${text}`);
  return /ref_\d+/.exec(line)[0];
}

/** Runs a job, and counts its calls and the bytes of their results. */
export async function costOf(job, act, ...more) {
  const cost = { calls: 0, bytes: 0 };
  async function counted(tool, args) {
    const text = await act(tool, args);
    cost.calls++;
    cost.bytes += Buffer.byteLength(text);
    return text;
  }
  await job(counted, ...more);
  return cost;
}

export async function visit(act, window, address, text) {
  await act('type', { window, element: 'URL bar', text: address, clear_first: true, submit: true });
  await act('wait', { window, contains: text, timeout: 40 });
}

/** What the server must get from `fillForm`. */
export const SIGN_UP = {
  ...{ name: 'Zoë 漢', email: 'ops@example.org', password: 'hunter2', age: '33' },
  ...{ country: 'Norway', plan: 'team', comments: 'one\r\ntwo', terms: 'on' },
};

/** From the open page at /form to its confirmation. */
export async function fillForm(act, browser) {
  const page = await act('snapshot', { app_name: browser });
  const values = [
    [/entry\] "Full name"/, SIGN_UP.name],
    [/entry\] "Email"/, SIGN_UP.email],
    [/password text\] "Password"/, SIGN_UP.password],
    [/spin button\] "Age"/, 33],
    [/combo box\] "Country"/, 'Norway'],
    [/radio button\] "Team"/, true],
    [/entry\] "Comments"/, 'one\ntwo'],
    [/checkbox\] "I accept/, true],
  ];
  const fields = Object.fromEntries(values.map(([pattern, value]) => [refIn(page, pattern), value]));
  await act('fill', { fields, click: refIn(page, /button\] "Create account"/) });
  await act('wait', { app_name: browser, contains: 'account number', timeout: 40 });
}

export const MINUTES = 'Minutes of the meeting';

/** From no Writer window to the file minutes.odt. */
export async function saveDocument(act) {
  await act('launch', { app: 'LibreOffice Writer' });
  await act('type', { text: MINUTES });
  await act('key', { key: 'Ctrl+s' });
  await act('wait', { app_name: 'LibreOffice', role: 'button', name: 'Cancel', timeout: 40 });
  const dialog = await act('snapshot', { app_name: 'LibreOffice' });
  const fields = { [refIn(dialog, /entry\] "Name:"/)]: 'minutes.odt' };
  await act('fill', { fields, click: refIn(dialog, /button\] "Save"/) });
  await act('wait', { window: 'minutes.odt', timeout: 40 });
}

const READ_PARAGRAPHS = `import json, sys, zipfile, xml.etree.ElementTree as xml
root = xml.fromstring(zipfile.ZipFile(sys.argv[1]).read('content.xml'))
print(json.dumps([''.join(part.itertext()) for part in root.iter() if part.tag.endswith('}p')]))`;

/** The paragraphs of a saved document, or the filled cells of a saved sheet. */
export const paragraphsOf = (file) =>
  JSON.parse(execFileSync('/usr/bin/python3', ['-c', READ_PARAGRAPHS, file], { stdio: 'pipe' }));
