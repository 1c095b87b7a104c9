// Which account holds the other end of a loopback connection. The kernel lists both ends in /proc/net: see proc(5).
import { readFile } from 'node:fs/promises';
import { isIPv4, type Socket } from 'node:net';
import { endianness } from 'node:os';

/** The kernel hands a table out page by page, and can skip a row when another one goes meanwhile. */
const ATTEMPTS = 3;
/** What comes before an IPv4 address in an IPv6 socket. */
const MAPPED_PREFIX = Buffer.from('00000000000000000000ffff', 'hex');

type Table = 'tcp' | 'tcp6';
/** User IDs, by "local remote" as the table spells them. */
type Owners = Map<string, number>;

function bytesOf(address: string): Buffer {
  if (isIPv4(address)) return Buffer.from(address.split('.').map(Number));
  if (address.includes('.')) return bytesOf(address.slice(address.lastIndexOf(':') + 1));
  const [head = [], tail = []] = address.split('::').map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill(''), ...tail];
  return Buffer.from(groups.map((group) => group.padStart(4, '0')).join(''), 'hex');
}

/** An address is printed as 32-bit words, in the machine's own byte order. */
function spell(address: Buffer, port: number, table: Table): string {
  const bytes = Buffer.concat(table === 'tcp6' && address.length === 4 ? [MAPPED_PREFIX, address] : [address]);
  if (endianness() === 'LE') bytes.swap32();
  return `${bytes.toString('hex')}:${port.toString(16).padStart(4, '0')}`.toUpperCase();
}

async function readOwners(table: Table): Promise<Owners> {
  const owners: Owners = new Map();
  const text = await readFile(`/proc/net/${table}`, 'latin1').catch(() => '');
  for (const row of text.split('\n')) {
    const [, local, remote, , , , , uid, , inode] = row.trim().split(/ +/);
    // A socket that its program has closed has no inode, and is listed as root's whoever had it.
    if (Number(inode) > 0) owners.set(`${local} ${remote}`, Number(uid));
  }
  return owners;
}

/** Each reading begins after it was asked for. Those who ask during one reading share the next. */
function sharedReader(table: Table): () => Promise<Owners> {
  let latest: Promise<unknown> = Promise.resolve();
  let next: Promise<Owners> | undefined;
  return () => {
    next ??= latest.then(() => {
      next = undefined;
      return readOwners(table);
    });
    latest = next;
    return next;
  };
}

const READERS = { tcp: sharedReader('tcp'), tcp6: sharedReader('tcp6') };

/** The user ID of the peer, or nothing if no program on this machine holds that end. */
export async function ownerOfPeer(socket: Socket): Promise<number | undefined> {
  const { remoteAddress, remotePort, localAddress, localPort } = socket;
  if (!remoteAddress || !remotePort || !localAddress || !localPort) return undefined;
  const [theirs, ours] = [bytesOf(remoteAddress), bytesOf(localAddress)];
  // An IPv4 connection may come from an IPv6 socket, as Java's do.
  const tables: Table[] = theirs.length === 4 ? ['tcp', 'tcp6'] : ['tcp6'];
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    for (const table of tables) {
      const owners = await READERS[table]();
      const uid = owners.get(`${spell(theirs, remotePort, table)} ${spell(ours, localPort, table)}`);
      if (uid !== undefined) return uid;
    }
  }
  return undefined;
}
