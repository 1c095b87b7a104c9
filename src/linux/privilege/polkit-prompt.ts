import { readdirSync, readFileSync } from 'node:fs';
import { becomes } from '../../support/waiting.ts';

const POLL_MS = 50;
/** A helper tells polkit of the answer just before it exits. */
const EXIT_MS = 500;
/** polkit-agent-helper-1, as the kernel shortens it, not yet exited, and with root's rights. */
const RUNNING_HELPER = /^Name:\tpolkit-agent-he\n.*^State:\t[^ZX].*^Uid:\t\d+\t0\t/ms;

function isRunningHelper(pid: string): boolean {
  try {
    return RUNNING_HELPER.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}

const processIds = () => readdirSync('/proc').filter((name) => /^\d+$/.test(name));

/**
 * pkexec does not say whether it asked anyone, and pkcheck may not put pkexec's own question to the rules. But every
 * agent runs polkit's helper while it asks. A prompt that is still open once pkexec has its answer is another program's.
 */
export function watchForPolkitPrompt(signal: AbortSignal) {
  const earlier = new Set(processIds());
  const helpers = new Set<string>();
  const timer = setInterval(() => {
    for (const pid of processIds()) if (!earlier.has(pid) && isRunningHelper(pid)) helpers.add(pid);
  }, POLL_MS);
  const stop = () => clearInterval(timer);

  async function wasAnswered(): Promise<boolean> {
    stop();
    const haveExited = async () => ![...helpers].some(isRunningHelper);
    return helpers.size > 0 && becomes(haveExited, EXIT_MS, signal, POLL_MS);
  }
  return { wasAnswered, stop };
}
