// A portal answers a call at once with the path of a request. The real answer follows as a signal on that path, which
// may take as long as the user does to answer a dialog.
import { randomBytes } from 'node:crypto';
import { type Message, Variant } from '@jellybrick/dbus-next';
import { UserError } from '../../support/errors.ts';
import { inTime, unlessAborted } from '../../support/waiting.ts';
import { propertiesOf, type SessionBus, type Target } from './bus.ts';

/** Within the minute that MCP clients commonly allow a call. */
const CONSENT_SECONDS = 50;
const [GRANTED, CANCELLED] = [0, 1];

export type Options = Record<string, Variant>;

export const portal = (name: string, path = '/org/freedesktop/portal/desktop'): Target => ({
  destination: 'org.freedesktop.portal.Desktop',
  path,
  interface: `org.freedesktop.portal.${name}`,
});

export const newToken = (): Variant<string> => new Variant('s', `sysgate_${randomBytes(12).toString('hex')}`);

export const isPortalEnding = ({ member, body }: Message): boolean =>
  member === 'NameOwnerChanged' && body[0] === portal('').destination && body[2] === '';

/** Nothing where the desktop lacks that portal. */
export async function versionOf(bus: SessionBus, target: Target): Promise<number | undefined> {
  const asking = bus.call<[Variant<number>]>(propertiesOf(target), 'Get', 'ss', target.interface, 'version');
  return (await asking.catch(() => undefined))?.[0].value;
}

interface Request {
  readonly target: Target;
  readonly member: string;
  /** The arguments that come before the options, and their types. */
  readonly signature?: string;
  readonly values?: readonly unknown[];
  readonly options?: Options;
  /** What is asked for, such as "a screenshot". */
  readonly subject: string;
  /** What the user can do if the portal fails. */
  readonly advice: string;
  /** Keeps a request open after the wait has ended, and gets its results if it is granted after all. */
  readonly whenLate?: (results: Options) => void;
}

/** Gives the request's results. When the wait ends without them, the request is closed, unless it has `whenLate`. */
export async function request(bus: SessionBus, asked: Request, signal: AbortSignal): Promise<Options> {
  const { target, member, signature = '', values = [], subject, whenLate } = asked;
  const token = newToken();
  const path = `${target.path}/request/${bus.name.slice(1).replaceAll('.', '_')}/${token.value}`;
  let stopListening = () => {};
  const response = new Promise<unknown[]>((resolve) => {
    stopListening = bus.listen((message) => {
      if (message.path === path && message.member === 'Response') resolve(message.body);
      if (isPortalEnding(message)) resolve([]);
    });
  });
  let answer: unknown[] | undefined;
  try {
    await bus.call(target, member, `${signature}a{sv}`, ...values, { ...asked.options, handle_token: token });
    answer = await inTime(CONSENT_SECONDS * 1000, unlessAborted(bus.whileOpen(response), signal));
  } finally {
    if (!answer && whenLate) {
      void response.then(([code, results]) => code === GRANTED && whenLate(results as Options)).finally(stopListening);
    } else {
      stopListening();
      if (!answer) await bus.call(portal('Request', path), 'Close').catch(() => {});
    }
  }
  if (!answer) {
    throw new UserError(
      `The desktop asked the user to allow ${subject}, and had no answer in ${CONSENT_SECONDS} s. Tell them, then retry.`,
    );
  }
  const [code, results] = answer;
  if (code === GRANTED) return results as Options;
  const outcome = code === CANCELLED ? 'cancelled' : 'refused';
  throw new UserError(`The request for ${subject} was ${outcome} by the user or the desktop. ${asked.advice}`);
}
