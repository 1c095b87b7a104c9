// A stdio server's process: here, or in the worker of its profile, which passes its bytes on.
import { dirname, isAbsolute } from 'node:path';
import type { ServerConfig } from '../config/types.ts';
import type { WorkerLink } from '../hosts/profile/link.ts';
import type { ServerPlace } from '../hosts/profile/server-place.ts';
import type { WorkersEnd } from '../hosts/profile/wire.ts';
import { workFolder } from '../linux/work-folder.ts';
import { cleanEnvironment, STANDARD_PATH } from '../process/environment.ts';
import { startTethered } from '../process/piped.ts';
import { BoundedOutput } from '../support/bounded-output.ts';
import { digestOf } from '../support/digest.ts';
import { messageOf } from '../support/errors.ts';
import { expandHome } from '../support/paths.ts';
import { inTime } from '../support/waiting.ts';
import { filledIn, type ServerPlan, type Variables } from './plan.ts';

const KEPT_STDERR_BYTES = 1024;
/** A rest after each read, so that a flood on stderr costs us little. */
const STDERR_REST_MS = 10;
const HANG_UP_WAIT_MS = 5000;

export interface Program {
  readonly output: AsyncIterable<Buffer>;
  /** How it ended, with the last that it wrote on stderr. */
  readonly ending: Promise<string>;
  write(text: string): void;
  stop(): void;
}

/** Clients find `npx` and `uvx` on their own PATH, so a pasted entry counts on that. It may also need our Node. */
function searchPath(): string {
  const folders = `${process.env.PATH ?? ''}:${STANDARD_PATH}:${dirname(process.execPath)}`.split(':');
  return [...new Set(folders.filter(isAbsolute))].join(':');
}

async function startHere(entry: ServerConfig, { wrap }: ServerPlace, variables: Variables): Promise<Program> {
  const env = {
    ...cleanEnvironment(['HOME', 'USER', 'LOGNAME']),
    PATH: searchPath(),
    ...variables,
    ...filledIn(entry.env, variables),
  };
  const argv = (entry.command ?? []).map(expandHome);
  const command = { argv, env, cwd: entry.workingDir ?? workFolder(), timeoutSeconds: 0 };
  const { stdin, stdout, stderr, closed, stop } = await startTethered(wrap?.(command) ?? command);
  const complaints = new BoundedOutput(2 * KEPT_STDERR_BYTES);
  stderr.on('data', (chunk) => {
    complaints.write(chunk);
    stderr.pause();
    setTimeout(() => stderr.resume(), STDERR_REST_MS);
  });
  const ending = closed.then((code) => {
    const how = code === undefined ? 'it was ended by a signal' : `it exited with code ${code}`;
    const lastWords = complaints.latest(KEPT_STDERR_BYTES).trim();
    return lastWords ? `${how}, after it wrote: ${lastWords}` : how;
  });
  return { output: stdout, ending, write: (text) => void stdin.write(text), stop };
}

async function startInWorker(entry: ServerConfig, link: WorkerLink, variables: Variables): Promise<Program> {
  const wire = await link.begin({ op: 'server', name: entry.name, digest: digestOf(entry), variables });
  let ending = `its worker stopped; "journalctl -u ${link.address.unit}" says why`;
  let hasEnded = () => {};
  async function* output() {
    try {
      for (let message = await wire.next(); message; message = await wire.next()) {
        if (message.type === 'output') yield Buffer.from(message.base64, 'base64');
        if (message.type === 'failed') {
          ending = message.message;
          wire.end();
        }
      }
    } finally {
      hasEnded();
    }
  }
  return {
    output: output(),
    ending: new Promise((resolve) => {
      hasEnded = () => resolve(ending);
    }),
    write: (text) => void wire.send({ type: 'input', text }),
    stop: () => wire.end(),
  };
}

export function startProgram({ entry, place }: ServerPlan, variables: Variables): Promise<Program> {
  return place.link ? startInWorker(entry, place.link, variables) : startHere(entry, place, variables);
}

async function passOn(program: Program, wire: WorkersEnd): Promise<string> {
  const passInput = async () => {
    for (let message = await wire.next(); message; message = await wire.next()) {
      if (message.type === 'input') program.write(message.text);
    }
  };
  void passInput().then(program.stop);
  // A worker that is told to make way for a new one would otherwise wait for this server for ever.
  process.on('SIGHUP', program.stop);
  try {
    for await (const chunk of program.output) await wire.send({ type: 'output', base64: chunk.toString('base64') });
    return await program.ending;
  } finally {
    process.off('SIGHUP', program.stop);
    program.stop();
  }
}

/** The worker's side. The server runs for as long as the gateway keeps the connection. */
export async function runForGateway(
  entry: ServerConfig,
  place: ServerPlace,
  variables: Variables,
  wire: WorkersEnd,
): Promise<void> {
  const message = await startHere(entry, place, variables)
    .then((program) => passOn(program, wire))
    .catch(messageOf);
  await wire.send({ type: 'failed', message });
  // The gateway hangs up first. Were it to write to a closed connection, it would lose what it had yet to read.
  await inTime(HANG_UP_WAIT_MS, wire.closed);
}
