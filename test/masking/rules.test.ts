import { execFileSync } from 'node:child_process';
import { describe, expect, onTestFinished, test } from 'vitest';
import { awkMasker } from '../../src/masking/awk.ts';
import { fingerprints, rememberFingerprints } from '../../src/masking/fingerprints.ts';
import { maskPart, sealSecrets } from '../../src/masking/in-files.ts';
import { maskText } from '../../src/masking/index.ts';
import { forgetSecrets, rememberSecrets } from '../../src/masking/known.ts';
import { LineStream } from '../../src/masking/stream.ts';
import { IS_QUICK, samples } from '../helpers/quick.ts';
import { describeNeeding, hasProgram } from '../helpers/suites.ts';
import { ORDINARY, SECRETS } from './corpus.ts';

const TEXTS = [...SECRETS.map(({ text }) => text), ...ORDINARY];

const LABELS = {
  'grep -rn': (number) => `/etc/app/main.conf:${number}:`,
  'grep -n, in several files': (number) => `main.conf:${number}:`,
  'grep -r': () => 'app/main:',
  'grep -rn -A': (number) => `/etc/app/main.conf-${number}-`,
  'grep -r -A': () => '/etc/app/main.conf-',
  'grep -n': (number) => `${number}:`,
  'cat -n': (number) => `${String(number).padStart(6)}\t`,
};

const labelled = (text, label) =>
  text
    .split('\n')
    .map((line, index) => label(index + 1) + line)
    .join('\n');

describe.each(Object.entries(LABELS))('the corpus as %s shows it', (command, label) => {
  test('has no secret', () => {
    // "main.conf-anna:1000:" reads as line 1000 of a file.
    const ambiguous = command.endsWith('-A') ? ['Samba hash'] : [];
    const leaks = SECRETS.filter(({ text, secrets }) => {
      const masked = maskText(labelled(text, label));
      return secrets.some((secret) => masked.includes(secret));
    });
    expect(leaks.map(({ name }) => name)).toEqual(ambiguous);
  });

  test('keeps its ordinary lines', () => {
    const changed = ORDINARY.map((line) => label(1) + line).filter((line) => maskText(line) !== line);
    expect(changed.length, changed.join('\n')).toBeLessThanOrEqual(ORDINARY.length * 0.02);
  });
});

describe('the corpus', () => {
  test.each(SECRETS)('$name is masked, line for line, and stays so', ({ text, secrets }) => {
    const masked = maskText(text);
    expect(
      secrets.filter((secret) => masked.includes(secret)),
      masked,
    ).toEqual([]);
    expect(masked.split('\n')).toHaveLength(text.split('\n').length);
    expect(maskText(masked)).toBe(masked);
    expect(maskText(`${text}\n`.replaceAll('\n', '\r\n'))).toBe(`${masked}\n`.replaceAll('\n', '\r\n'));
  });

  test('at most 2% of the ordinary lines lose a word', () => {
    const changed = ORDINARY.filter((line) => maskText(line) !== line).map(maskText);
    expect([SECRETS.length >= 80, ORDINARY.length >= 200]).toEqual([true, true]);
    expect(changed.length, changed.join('\n')).toBeLessThanOrEqual(ORDINARY.length * 0.02);
  });
});

test.each([
  ['PasswordAuthentication no', 'PasswordAuthentication no'],
  ['password_file = /etc/x', 'password_file = /etc/x'],
  ['{"password":"a b","port":1}', '{"password":"[secret]","port":1}'],
  ['PGPASSWORD=abc psql -h db', 'PGPASSWORD=[secret] psql -h db'],
  ['GET /?token=abc&page=2 HTTP/1.1', 'GET /?token=[secret]&page=2 HTTP/1.1'],
  ['a:\n  password: |\n    abc\n  host: db', 'a:\n  password: |\n    [secret]\n  host: db'],
  ['secret:\n  secretName: tls\n  optional: true', 'secret:\n  secretName: tls\n  optional: true'],
  ['error reading password: inappropriate ioctl', 'error reading password: inappropriate ioctl'],
  ['failed to refresh token: q7Zk2LmW9x', 'failed to refresh token: [secret]'],
  ['app/password: |\n  abc\nhost: db', 'app/password: |\n  [secret]\nhost: db'],
  ['password=[secret]abc', 'password=[secret]'],
])('%j keeps all but its secret', (text, masked) => {
  expect(maskText(text)).toBe(masked);
});

test("a certificate's body stays readable", () => {
  const text = '-----BEGIN CERTIFICATE-----\nMIIB1nv3nt3dMIIB1nv3nt3dMIIB1nv3nt3d\n-----END CERTIFICATE-----';
  expect(maskText(text)).toBe(text);
});

describe('a stream', () => {
  function streamed(bytes, size) {
    let stream = new LineStream();
    const parts = [];
    for (let at = 0; at < bytes.length; at += size) {
      parts.push(stream.push(bytes.subarray(at, at + size)));
      stream = new LineStream(JSON.parse(JSON.stringify(stream.save())));
    }
    return Buffer.concat([...parts, stream.end()]);
  }

  test.each([7, 4096])('in chunks of %d bytes is masked as the whole text is', (size) => {
    const text = `${TEXTS.join('\n')}\nnaïve ✓`;
    expect(streamed(Buffer.from(text), size).toString()).toBe(maskText(text));
  });

  test('loses no secret and no text where a very long line is let out in parts', () => {
    const count = IS_QUICK ? 6000 : 20_000;
    const item = (password) => `{"url":"pg://a:${password}@db","password":"${password}"},`;
    expect(streamed(Buffer.from(item('hunter22').repeat(count)), 65_521).toString()).toBe(
      item('[secret]').repeat(count),
    );
  });
});

const LONG = samples(1_000_000);

// Each would take hours if a rule went back over the line for each match.
test.each([
  'a',
  ' ',
  'password',
  'password=',
  'token=no ',
  '"token=',
  '://a:',
  '?key=',
  '<password ',
  ' -p',
  'eyJ',
  "pass '",
  '\\',
  '; pwd=a',
  'a:',
  'echo a ',
  'user Abcdefg1 ',
  'aB1',
  'login("',
  'a:b1 ',
  'radtest ',
  'connect("',
  ' --user a',
  'secret set ',
])(`a line of ${LONG} bytes of %j ends`, (piece) => {
  expect(maskText(`mysql curl sudo @tcp( ${piece.repeat(LONG / piece.length)}`)).toMatch(/^mysql curl sudo/);
});

test.each(['a', 'a/', '/a.b', '/1-1', '1', ' '])(`the search for a label in ${LONG} bytes of %j ends`, (piece) => {
  expect(maskText(piece.repeat(LONG / piece.length))).toHaveLength(LONG);
});

test("the awk program leaves room for a script's own, since the kernel takes 128 KiB in one argument", () => {
  expect(Buffer.byteLength(awkMasker())).toBeLessThan(112 * 1024);
});

const BARE = {
  values: ['plums', 'naïve walnut tree', 'ab'.repeat(100)],
  text: `plum plplums, naïve walnut tree naïve walnut trek\n${'ab'.repeat(100)}`,
  masked: 'plum pl[secret], [secret] naïve walnut trek\n[secret]',
};

function fingerprintsOf(values, isForHost) {
  rememberSecrets(values);
  const made = fingerprints(isForHost);
  forgetSecrets();
  return made;
}

test('a worker masks by fingerprints what it does not know, and a host gets none of a short value', () => {
  expect(fingerprintsOf(BARE.values, true).map(([length]) => length)).toEqual([200, 18]);
  rememberFingerprints(fingerprintsOf(BARE.values));
  onTestFinished(() => rememberFingerprints([]));
  expect(maskText(BARE.text)).toBe(BARE.masked);
  expect(maskPart('ms, pl', 'plu', 'ums')).toBe('[secret], [secret]');
  const { text, unseal } = sealSecrets(BARE.text);
  expect([text.includes('plums'), unseal(text, 1000)]).toEqual([false, BARE.text]);
});

describeNeeding(
  'in awk',
  { mawk: hasProgram('mawk'), gawk: hasProgram('gawk'), busybox: hasProgram('busybox') },
  () => {
    test.each([['mawk'], ['gawk'], ['busybox', 'awk']])('%s masks the corpus in the same way', (program, ...words) => {
      const main = '$0 == "==" { forgetBlocks(); print; next } { print masked($0) }';
      const labels = Object.values(LABELS);
      const texts = [...TEXTS, ...SECRETS.map(({ text }, index) => labelled(text, labels[index % labels.length]))];
      const options = {
        input: `${texts.join('\n==\n')}\n`,
        encoding: 'utf8',
        timeout: 60_000,
        env: { ...process.env, LC_ALL: 'C' },
      };
      const output = execFileSync(program, [...words, awkMasker() + main], options);
      expect(output.trimEnd().split('\n==\n')).toEqual(texts.map(maskText));

      const env = { ...options.env, SYSGATE_KNOWN: fingerprintsOf(BARE.values).flat().join(' ') };
      const bare = execFileSync(program, [...words, awkMasker() + main], { ...options, env, input: BARE.text });
      expect(bare.trimEnd()).toBe(BARE.masked);
    });
  },
);
