// Passes on only those D-Bus calls that ask systemd's services something. The wire format is that of the D-Bus
// specification, "Message Protocol". Whatever is not understood here ends the connection.
import { Transform, type TransformCallback } from 'node:stream';

const BUS = 'org.freedesktop.DBus';
const SERVICES = /^org\.freedesktop\.(systemd|login|timedate|hostname|locale|resolve|network|timesync)1$/;
const QUESTIONS = /^((Get|List)[A-Za-z]*|Introspect|Ping)$/;
const QUESTIONS_TO_BUS = /^(Hello|GetNameOwner|NameHasOwner|List(Activatable)?Names)$/;

const GREETING = /^\0?(AUTH EXTERNAL( [\da-f]+)?|DATA|NEGOTIATE_UNIX_FD|BEGIN)$/;
const MAX_MESSAGE_BYTES = 64 * 1024;
const FIXED_HEADER_BYTES = 16;
/** Little-endian, and a method call. */
const CALL_START = Buffer.from('l\x01');
const FIELD = { path: 1, member: 3, destination: 6 };

const padded = (size: number) => Math.ceil(size / 8) * 8;

function headerFields(message: Buffer): Map<number, string> {
  const fields = new Map<number, string>();
  const end = FIXED_HEADER_BYTES + message.readUInt32LE(12);
  for (let at = FIXED_HEADER_BYTES; at < end; ) {
    const [code, type] = [message.readUInt8(at), message.toString('latin1', at + 1, at + 4)];
    const isSignature = type === '\x01g\0';
    const isText = type === '\x01s\0' || type === '\x01o\0';
    if (fields.has(code) || !(isSignature || isText)) throw new Error('The header is not that of a plain call.');
    const start = at + (isSignature ? 5 : 8);
    const length = isSignature ? message.readUInt8(at + 4) : message.readUInt32LE(at + 4);
    fields.set(code, message.toString('latin1', start, start + length));
    at = padded(start + length + 1);
  }
  return fields;
}

function onlyAsks(message: Buffer): boolean {
  const fields = headerFields(message);
  const [destination = '', member = ''] = [fields.get(FIELD.destination), fields.get(FIELD.member)];
  return destination === BUS ? QUESTIONS_TO_BUS.test(member) : SERVICES.test(destination) && QUESTIONS.test(member);
}

/** A call of a method that the bus lacks, with the same serial number, so that the bus itself sends the error. */
function refusalOf(message: Buffer): Buffer {
  const field = (code: number, type: string, text: string) => {
    const bytes = Buffer.alloc(8 + text.length + 1);
    bytes.write(`${String.fromCharCode(code)}\x01${type}`);
    bytes.writeUInt32LE(text.length, 4);
    bytes.write(text, 8);
    return bytes;
  };
  const pad = (bytes: Buffer) => Buffer.concat([bytes], padded(bytes.length));
  const fields = Buffer.concat([
    pad(field(FIELD.path, 'o', '/')),
    pad(field(FIELD.destination, 's', BUS)),
    field(FIELD.member, 's', 'RefusedByShellRead'),
  ]);
  const header = Buffer.from(message.subarray(0, FIXED_HEADER_BYTES));
  header.writeUInt32LE(0, 4);
  header.writeUInt32LE(fields.length, 12);
  return pad(Buffer.concat([header, fields]));
}

/** What a client sends on one connection. */
export class BusFilter extends Transform {
  #pending = Buffer.alloc(0);
  #hasBegun = false;

  constructor(private readonly onRefusal: () => void) {
    super();
  }

  override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
    this.#pending = Buffer.concat([this.#pending, chunk]);
    try {
      while (this.#hasBegun ? this.#passMessage() : this.#passGreeting());
      done(this.#pending.length > MAX_MESSAGE_BYTES ? new Error('The message is too long.') : undefined);
    } catch (error) {
      done(error as Error);
    }
  }

  #take(size: number): Buffer {
    const taken = this.#pending.subarray(0, size);
    this.#pending = this.#pending.subarray(size);
    return taken;
  }

  #passGreeting(): boolean {
    const end = this.#pending.indexOf('\r\n');
    if (end < 0) return false;
    const line = this.#take(end + 2).toString('latin1', 0, end);
    if (!GREETING.test(line)) throw new Error('The greeting is unknown.');
    // The bus sees this process, and not the client.
    const ownUser = Buffer.from(String(process.geteuid?.())).toString('hex');
    this.push(`${line.replace(/(?<=EXTERNAL ).*/, ownUser)}\r\n`);
    this.#hasBegun = line === 'BEGIN';
    return true;
  }

  #passMessage(): boolean {
    const pending = this.#pending;
    if (pending.length < FIXED_HEADER_BYTES) return false;
    if (!CALL_START.equals(pending.subarray(0, 2))) throw new Error('The message is no call.');
    const size = padded(FIXED_HEADER_BYTES + pending.readUInt32LE(12)) + pending.readUInt32LE(4);
    if (pending.length < size) return false;
    const message = this.#take(size);
    const isAllowed = onlyAsks(message);
    if (!isAllowed) this.onRefusal();
    this.push(isAllowed ? message : refusalOf(message));
    return true;
  }
}
