import { closeSync, constants, openSync } from 'node:fs';

/** A shell passes SIGHUP on to its jobs just before it gives up the terminal. */
const SECOND_LOOK_MS = 1000;

function hasControllingTerminal(): boolean {
  try {
    closeSync(openSync('/dev/tty', constants.O_RDONLY | constants.O_NONBLOCK));
    return true;
  } catch {
    return false;
  }
}

/** Calls `listener` on a SIGHUP that means the controlling terminal has gone, not on one that asks for a reload. */
export function onHangup(listener: () => void): void {
  if (!hasControllingTerminal()) return;
  const look = () => {
    if (!hasControllingTerminal()) listener();
  };
  process.on('SIGHUP', () => {
    look();
    setTimeout(look, SECOND_LOOK_MS).unref();
  });
}
