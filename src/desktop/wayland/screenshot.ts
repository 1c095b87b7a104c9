import { BoundedOutput } from '../../support/bounded-output.ts';
import type { Rect, Screenshot } from '../screen.ts';
import { boundsOf, visiblePart } from './monitors.ts';
import { checkOutcome, requireProgram, type Session, TIMEOUT_SECONDS, Unsupported } from './programs.ts';
import { isSway } from './sway.ts';
import { listMonitors } from './windows.ts';

async function grim(session: Session, args: readonly string[], signal: AbortSignal): Promise<Buffer> {
  requireProgram(session, 'grim', 'Taking a screenshot');
  const chunks: Buffer[] = [];
  const stderr = new BoundedOutput(4096);
  const outcome = await session.runner.run(
    { argv: ['grim', ...args, '-'], env: session.env, cwd: '/', timeoutSeconds: TIMEOUT_SECONDS },
    { signal, stdout: (chunk) => chunks.push(Buffer.from(chunk)), stderr: stderr.write },
  );
  if (stderr.text().includes("doesn't support")) {
    throw new Unsupported(
      "Screenshots cannot be taken: this compositor lacks grim's screen capture protocol. Use desktop_snapshot.",
    );
  }
  checkOutcome('grim', outcome, stderr.text());
  return Buffer.concat(chunks);
}

/** Where the monitors cannot be listed, only a whole picture tells the desktop's size. */
async function desktopArea(session: Session, signal: AbortSignal): Promise<Rect> {
  if (isSway(session)) return boundsOf(await listMonitors(session, signal));
  const png = await grim(session, ['-s', '1'], signal);
  return { x: 0, y: 0, width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
}

export async function screenshot(
  session: Session,
  wanted: Rect | undefined,
  maxSide: number,
  signal: AbortSignal,
): Promise<Screenshot> {
  const desktop = await desktopArea(session, signal);
  const area = visiblePart(wanted ?? desktop, desktop);
  const scale = Math.min(1, maxSide / Math.max(area.width, area.height));
  const crop = wanted ? ['-g', `${area.x},${area.y} ${area.width}x${area.height}`] : [];
  return { png: await grim(session, ['-s', String(scale), ...crop], signal), area, scale };
}

export async function requireScreenshots(session: Session, signal: AbortSignal): Promise<void> {
  requireProgram(session, 'grim', 'Taking a screenshot');
  if (!isSway(session)) await grim(session, ['-s', '0.05'], signal);
}
