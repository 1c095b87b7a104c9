import { readFile } from 'node:fs/promises';
import { UserError } from '../../support/errors.ts';
import type { Bus } from './bus.ts';
import { LATE, within } from './deadline.ts';
import { addressOf, DAEMON, DESKTOP, GetChildren, GetProcessId, isObject } from './protocol.ts';
import type { Address, Application } from './types.ts';
import { BUS_LOST, visiting } from './visit.ts';

/** Longer than an application may take, however far its deadline is stretched. */
const LIST_MS = 10_000;
const ANSWER_MS = 2000;
/** One that has already missed a deadline must not hold up every listing. */
const STALLED_MS = 50;

const processName = (pid: number) =>
  readFile(`/proc/${pid}/comm`, 'utf8').then(
    (name) => name.trim(),
    () => '',
  );

async function describe(bus: Bus, address: Address, signal: AbortSignal): Promise<Application[]> {
  const patience = bus.peer(address.bus).isStalled ? STALLED_MS : ANSWER_MS;
  const [owner, name] = await Promise.all([
    bus.link.call(DAEMON, GetProcessId, address.bus),
    visiting(bus, address.bus, patience, signal, (visit) => visit.name(address)),
  ]);
  if (!owner) return [];
  const [pid] = owner;
  bus.peer(address.bus).pid = pid;
  const responsive = name !== LATE;
  return [{ address, pid, responsive, name: (responsive && name) || (await processName(pid)) }];
}

export async function listApplications(bus: Bus, signal: AbortSignal): Promise<Application[]> {
  const listed = await within(LIST_MS, signal, async () => {
    const [children] = (await bus.link.call(DESKTOP, GetChildren)) ?? [];
    if (!children) return undefined;
    const addresses = children.filter(isObject).map(addressOf);
    bus.keepOnly(addresses.map((address) => address.bus));
    return (await Promise.all(addresses.map((address) => describe(bus, address, signal)))).flat();
  });
  if (listed && listed !== LATE) return listed;
  if (!bus.link.isOpen) throw new UserError(BUS_LOST);
  throw new UserError('The accessibility registry does not answer. Try again, or restart at-spi2-registryd.');
}
