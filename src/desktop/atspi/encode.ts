import type { Method } from './protocol.ts';
import type { Address } from './types.ts';

const PLAIN = /^[ius]*$/;
/** Little-endian, a method call, no flags, protocol 1. */
const PREAMBLE = 0x01_00_01_6c;
const FIELD = { path: 1, interface: 2, member: 3, destination: 6, signature: 8 };
/** More than the fixed header, and every length, terminator and padding in it. */
const OVERHEAD = 112;

/**
 * A call whose arguments are integers and strings, as bytes; nothing for any other. A snapshot makes thousands of
 * these, and the library's general encoder allocates a buffer for each byte of padding.
 */
export function encodeCall(serial: number, to: Address, method: Method<unknown>, values: readonly unknown[]) {
  const { signature } = method;
  if (!PLAIN.test(signature)) return undefined;
  let size = OVERHEAD + signature.length;
  for (const value of [to.path, to.bus, method.interface, method.member, ...values]) {
    size += 8 + (typeof value === 'string' ? Buffer.byteLength(value) : 0);
  }
  const bytes = Buffer.allocUnsafe(size).fill(0);
  let at = 0;
  const align = (width: number) => {
    at = (at + width - 1) & -width;
  };
  const integer = (value: number) => {
    align(4);
    at = bytes.writeInt32LE(value | 0, at);
  };
  const string = (value: string) => {
    align(4);
    const length = bytes.write(value, at + 4);
    at = bytes.writeUInt32LE(length, at) + length + 1;
  };
  const field = (code: number, type: string) => {
    align(8);
    integer(code | (1 << 8) | (type.charCodeAt(0) << 16));
  };

  for (const word of [PREAMBLE, 0, serial, 0]) integer(word);
  field(FIELD.path, 'o');
  string(to.path);
  for (const [code, value] of [
    [FIELD.interface, method.interface],
    [FIELD.member, method.member],
    [FIELD.destination, to.bus],
  ] as const) {
    field(code, 's');
    string(value);
  }
  if (signature) {
    field(FIELD.signature, 'g');
    at = bytes.writeUInt8(signature.length, at);
    at += bytes.write(signature, at) + 1;
  }
  bytes.writeUInt32LE(at - 16, 12);
  align(8);
  const bodyStart = at;
  for (const [index, value] of values.entries()) {
    if (signature[index] === 's') string(String(value));
    else integer(Number(value));
  }
  bytes.writeUInt32LE(at - bodyStart, 4);
  return bytes.subarray(0, at);
}
