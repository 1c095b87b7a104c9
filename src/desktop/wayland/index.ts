import type { Runner } from '../../process/command.ts';
import type { Screen } from '../screen.ts';
import { readClipboard, writeClipboard } from './clipboard.ts';
import { endAbandonedDrag } from './drag.ts';
import { limitationsAmong, NO_OUTLINE, waylandFindings } from './findings.ts';
import { pressKey, typeText } from './keyboard.ts';
import { swayPointer } from './pointer.ts';
import { type Session, Unsupported } from './programs.ts';
import { screenshot } from './screenshot.ts';
import { closeWindow, configureWindow, focusWindow, listMonitors, listWindows } from './windows.ts';

export { waylandFindings };

/** No connection is kept between actions, so a restart of the compositor needs no reconnecting. */
export function waylandScreen(env: Session['env'], runner: Runner): Screen {
  const session = { env, runner };
  return {
    kind: 'wayland',
    knowsStacking: false,
    findings: (signal) => waylandFindings(env, runner, signal),
    limitations: async (signal) => limitationsAmong(await waylandFindings(env, runner, signal)),
    monitors: (signal) => listMonitors(session, signal),
    windows: (signal) => listWindows(session, signal),
    focusWindow: (id, signal) => focusWindow(session, id, signal),
    configureWindow: (id, area, signal) => configureWindow(session, id, area, signal),
    closeWindow: (id, signal) => closeWindow(session, id, signal),
    async outline(_id, color) {
      if (color) throw new Unsupported(NO_OUTLINE);
    },
    capture: (area, maxSide, signal) => screenshot(session, area, maxSide, signal),
    ...swayPointer(session),
    pressKey: (key, modifiers, turn) => pressKey(session, key, modifiers, turn),
    typeText: (text, turn) => typeText(session, text, turn),
    recover: (signal) => endAbandonedDrag(session, signal),
    readClipboard: (signal) => readClipboard(session, signal),
    writeClipboard: (text, signal) => writeClipboard(session, text, signal),
    async close() {},
  };
}
