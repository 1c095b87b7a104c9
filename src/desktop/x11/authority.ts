import { readFile } from 'node:fs/promises';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';

const SCHEME = 'MIT-MAGIC-COOKIE-1';
const FAMILY = { internet: 0, local: 256, any: 65535 };

function* entriesOf(file: Buffer) {
  let offset = 0;
  const short = () => {
    offset += 2;
    return offset <= file.length ? file.readUInt16BE(offset - 2) : 0;
  };
  const field = () => {
    const length = short();
    offset += length;
    return file.toString('latin1', offset - length, offset);
  };
  while (offset < file.length) {
    const entry = { family: short(), address: field(), display: field(), name: field(), data: field() };
    if (offset <= file.length) yield entry;
  }
}

/** The cookie for a display, or an empty one, which many servers accept. `peer` is a TCP server's address. */
export async function cookieFor(env: Readonly<Record<string, string>>, display: string, peer: string | undefined) {
  const path = env.XAUTHORITY || join(env.HOME ?? homedir(), '.Xauthority');
  const file = await readFile(path).catch(() => Buffer.alloc(0));
  const isLocal = peer === undefined || peer === '127.0.0.1' || peer === '::1';
  const isOurHost = (family: number, address: string) =>
    family === FAMILY.any ||
    (family === FAMILY.local && isLocal && address === hostname()) ||
    (family === FAMILY.internet && Buffer.from(address, 'latin1').join('.') === peer);
  const entry = [...entriesOf(file)].find(
    (entry) => entry.name === SCHEME && ['', display].includes(entry.display) && isOurHost(entry.family, entry.address),
  );
  return { name: entry?.name ?? '', data: entry?.data ?? '' };
}
