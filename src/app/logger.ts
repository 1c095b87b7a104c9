import type { Writable } from 'node:stream';
import { type Logger, pino, stdSerializers } from 'pino';
import { maskKnown } from '../masking/known.ts';
import { escapeControls } from '../support/quoting.ts';

/** Some MCP hosts never read stderr. Past this much unread text, lines are dropped. */
const MAX_UNREAD_BYTES = 1024 * 1024;

const escapeEachLine = (text: string) => escapeControls(text, { keep: '\n' });

/** A log on stderr: JSON lines, or readable text on a terminal. It never waits for the reader. */
export async function createLogger({
  verbose = false,
  stream = process.stderr,
}: {
  verbose?: boolean;
  stream?: Writable & { isTTY?: boolean };
} = {}): Promise<Logger> {
  const format = stream.isTTY ? await terminalFormat() : escapeEachLine;
  let dropped = 0;
  const write = (line: string) => {
    if (dropped > 0 || stream.writableLength > MAX_UNREAD_BYTES) dropped++;
    else if (stream.writable) stream.write(maskKnown(format(line)));
  };
  const logger = pino(
    {
      level: verbose ? 'debug' : 'info',
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: stdSerializers.err, error: stdSerializers.err },
    },
    { write },
  );
  stream.on('drain', () => {
    const lines = dropped;
    dropped = 0;
    if (lines > 0) logger.warn({ lines }, 'Log lines were dropped while stderr was not being read');
  });
  // A reader that has gone away is no reason to stop serving.
  stream.on('error', () => {});
  return logger;
}

async function terminalFormat(): Promise<(line: string) => string> {
  const { default: pretty } = await import('pino-pretty');
  const format = pretty.prettyFactory({ singleLine: true, translateTime: 'SYS:HH:MM:ss' });
  const makeSafe = (key: string, value: unknown) => {
    if (typeof value !== 'string') return value;
    return key === 'msg' || key === 'stack' ? escapeEachLine(value) : escapeControls(value);
  };
  return (line) => format(JSON.parse(line, makeSafe));
}
