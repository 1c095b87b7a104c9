import { connect } from 'node:net';
import { resolve } from 'node:path';
import { messageOf, UserError } from '../../support/errors.ts';
import type { Point, Rect } from '../screen.ts';
import { type Session, TIMEOUT_SECONDS, Unsupported } from './programs.ts';

// The few requests of wayland.xml and wlr-virtual-pointer-unstable-v1.xml that a drag needs, by their opcodes.
const DISPLAY = { id: 1, sync: 0, getRegistry: 1 };
const REGISTRY = { id: 2, bind: 0 };
const MANAGER = { name: 'zwlr_virtual_pointer_manager_v1\0', createPointer: 0 };
const POINTER = { motionAbsolute: 1, button: 2, frame: 4 };
const BTN_LEFT = 0x110;
const HEADER_BYTES = 8;

const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);

/** Each method resolves once the compositor has acted. */
interface VirtualPointer {
  move(to: Point): Promise<void>;
  button(isDown: boolean): Promise<void>;
}

/** Plugs in a pointing device for as long as `work` runs. */
export async function withVirtualPointer(
  { env }: Session,
  desktop: Rect,
  work: (pointer: VirtualPointer) => Promise<void>,
): Promise<void> {
  const socket = connect(resolve(env.XDG_RUNTIME_DIR ?? '/', env.WAYLAND_DISPLAY ?? ''));
  socket.on('error', () => {});
  const chunks: AsyncIterator<Buffer> = socket[Symbol.asyncIterator]();
  let unread = Buffer.alloc(0);
  let lastId = REGISTRY.id;

  function send(target: number, opcode: number, body: Buffer = words()): void {
    socket.write(Buffer.concat([words(target, ((HEADER_BYTES + body.length) << 16) | opcode), body]));
  }

  async function read(length: number): Promise<Buffer> {
    while (unread.length < length) {
      const { value, done } = await chunks.next();
      if (done) throw new Error('it closed the connection');
      unread = Buffer.concat([unread, value]);
    }
    const bytes = unread.subarray(0, length);
    unread = unread.subarray(length);
    return bytes;
  }

  /** Waits until all that was sent has been handled, and gives the events that came meanwhile. */
  async function roundTrip(): Promise<Buffer[]> {
    const callback = ++lastId;
    send(DISPLAY.id, DISPLAY.sync, words(callback));
    const timer = setTimeout(() => socket.destroy(new Error('it did not answer')), TIMEOUT_SECONDS * 1000);
    try {
      for (const events: Buffer[] = []; ; ) {
        const header = await read(HEADER_BYTES);
        events.push(await read(header.readUInt16LE(6) - HEADER_BYTES));
        if (header.readUInt32LE(0) === callback) return events;
      }
    } catch (error) {
      throw new UserError(`The Wayland compositor cannot be reached (${messageOf(error)}). Try again.`);
    } finally {
      clearTimeout(timer);
    }
  }

  try {
    send(DISPLAY.id, DISPLAY.getRegistry, words(REGISTRY.id));
    const offer = (await roundTrip()).find((event) => event.includes(MANAGER.name));
    if (!offer) throw new Unsupported('Dragging is not possible: this compositor offers no virtual pointer.');
    const [manager, pointer] = [++lastId, ++lastId];
    // An offer ends in its version; a bind repeats the rest of it.
    send(REGISTRY.id, REGISTRY.bind, Buffer.concat([offer.subarray(0, -4), words(1, manager)]));
    send(manager, MANAGER.createPointer, words(0, pointer));
    const act = async (opcode: number, ...values: number[]) => {
      send(pointer, opcode, words(Number(process.hrtime.bigint() / 1_000_000n), ...values));
      send(pointer, POINTER.frame);
      await roundTrip();
    };
    await work({
      move: ({ x, y }) => act(POINTER.motionAbsolute, x - desktop.x, y - desktop.y, desktop.width, desktop.height),
      button: (isDown) => act(POINTER.button, BTN_LEFT, Number(isDown)),
    });
  } finally {
    socket.destroy();
  }
}
