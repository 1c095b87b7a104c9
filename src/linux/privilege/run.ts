import { homedir } from 'node:os';
import { Limiter } from '../../support/limiter.ts';
import { timerMs } from '../../support/units.ts';
import { inTime } from '../../support/waiting.ts';
import { whileGuarded } from '../dialogs/guard.ts';
import { Elevation, type Surroundings } from './elevation.ts';
import { watchForPolkitPrompt } from './polkit-prompt.ts';
import { BACKSTOP_SECONDS, RUN_NOTHING, supervisorFor } from './scripts.ts';
import { type Denial, type Ending, type Person, PROMPT_SECONDS, type PrivilegedCommand } from './types.ts';

type Admission = Denial | { readonly kind: 'admitted'; readonly wasAsked: boolean };

/** One at a time, so that a person knows which command a prompt is for, and no call takes another's for its own. */
const prompts = new Limiter(1, 8, 'Too many privileged commands are waiting for a password. Try again shortly.');

/** What cannot be sent as one line cannot be the password, and would be read as a second try. */
const isOneLine = (password: string) => !/[\0\r\n]/.test(password) && password.length <= 1024;

async function answerPrompt(elevation: Elevation, person: Person, signal: AbortSignal): Promise<Denial | undefined> {
  const answer = await person.password(signal);
  if (answer.kind !== 'answered') return { kind: answer.kind === 'timeout' ? 'unanswered' : 'dismissed' };
  if (!isOneLine(answer.value)) return { kind: 'wrongPassword' };
  elevation.send(`${answer.value}\n`);
  return undefined;
}

async function authenticate(elevation: Elevation, person: Person, signal: AbortSignal): Promise<Admission> {
  for (let wasAsked = false; ; wasAsked = true) {
    const event = await inTime(timerMs(PROMPT_SECONDS), elevation.next());
    if (!event) return { kind: 'unanswered' };
    if (event.kind === 'ended') {
      return { kind: 'refused', code: event.outcome.kind === 'exited' ? event.outcome.code : -1, wasAsked };
    }
    if (event.kind === 'ready') return { kind: 'admitted', wasAsked };
    const kill = () => elevation.killAtPrompt();
    signal.addEventListener('abort', kill);
    const refusal = wasAsked
      ? ({ kind: 'wrongPassword' } as const)
      : await answerPrompt(elevation, person, signal)
          .catch((error) => {
            kill();
            throw error;
          })
          .finally(() => signal.removeEventListener('abort', kill));
    if (!refusal) continue;
    kill();
    return refusal;
  }
}

async function authenticateWithPolkit(
  start: () => Elevation,
  person: Person,
  { env, signal }: Surroundings,
): Promise<Admission> {
  const prompt = watchForPolkitPrompt(signal);
  try {
    const admission = await whileGuarded(env, () => authenticate(start(), person, signal));
    return 'wasAsked' in admission ? { ...admission, wasAsked: await prompt.wasAnswered() } : admission;
  } finally {
    prompt.stop();
  }
}

async function awaitConsent(elevation: Elevation, person: Person): Promise<void> {
  try {
    await person.consent();
  } catch (error) {
    // Quicker than a signal, after which su lingers for two seconds.
    elevation.send(RUN_NOTHING);
    await elevation.next();
    throw error;
  }
}

async function supervise(elevation: Elevation, request: PrivilegedCommand, person: Person): Promise<Ending> {
  let timedOut = false;
  let timer = setTimeout(() => {
    timedOut = true;
    elevation.send('stop\n');
    timer = setTimeout(() => void elevation.abandon(), timerMs(BACKSTOP_SECONDS));
  }, timerMs(request.timeoutSeconds));
  elevation.send(supervisorFor(request, homedir()));
  try {
    for (;;) {
      const event = await elevation.next();
      if (event.kind === 'ended') {
        if (timedOut) return { kind: 'timedOut' };
        return event.outcome.kind === 'exited' ? event.outcome : { kind: 'lost' };
      }
      if (event.kind !== 'ask' || !request.nestedAskpass) continue;
      // Where no dialog can be shown, the nested sudo fails and says so in the command's output.
      const answer = await person.nestedPassword(elevation.over).catch(() => undefined);
      const isGiven = answer?.kind === 'answered' && isOneLine(answer.value);
      elevation.send(`${event.asker} ${isGiven ? `=${answer.value}` : 'none'}\n`);
    }
  } finally {
    clearTimeout(timer);
  }
}

/** Runs a command as another user. It starts only once a person has given a password or consented. */
export async function runPrivileged(request: PrivilegedCommand, person: Person, around: Surroundings): Promise<Ending> {
  const { signal, caller } = around;
  let started: Elevation | undefined;
  const start = () => (started ??= new Elevation(request, around));
  const signIn = () =>
    request.method === 'pkexec' ? authenticateWithPolkit(start, person, around) : authenticate(start(), person, signal);
  try {
    const admission = await prompts.run(signal, signIn, caller?.name);
    signal.throwIfAborted();
    const elevation = start();
    if (admission.kind !== 'admitted') return { ...admission, complaint: elevation.complaint };
    if (!admission.wasAsked) await awaitConsent(elevation, person);
    const ending = await supervise(elevation, request, person);
    signal.throwIfAborted();
    return ending;
  } finally {
    await started?.abandon();
  }
}
