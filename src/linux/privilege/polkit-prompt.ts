import { readdirSync, readFileSync } from 'node:fs';

const POLL_MS = 50;
/** polkit-agent-helper-1, as the kernel shortens it. */
const HELPER = 'polkit-agent-he\n';

function isHelper(pid: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/comm`, 'utf8') === HELPER;
  } catch {
    return false;
  }
}

const processIds = () => readdirSync('/proc').filter((name) => /^\d+$/.test(name));

/**
 * pkexec does not say whether it asked anyone, and pkcheck may not put pkexec's own question to the rules. But every
 * agent runs polkit's helper while it asks. The function returned ends the watch and says whether a new one was seen.
 */
export function watchForPolkitPrompt(): () => boolean {
  const earlier = new Set(processIds());
  let seen = false;
  const timer = setInterval(() => {
    seen ||= processIds().some((pid) => !earlier.has(pid) && isHelper(pid));
  }, POLL_MS);
  return () => {
    clearInterval(timer);
    return seen;
  };
}
