import type { Monitor } from '../screen.ts';
import type { Connection } from './connection.ts';
import { areaOf } from './windows.ts';

const GET_MONITORS = 42;

/** RandR 1.5's GetMonitors, which the package lacks. Gives the reply without its first 8 bytes. */
function requestMonitors(x: Connection, opcode: number): Promise<Buffer> {
  const activeOnly = 1;
  const request = Buffer.from([opcode, GET_MONITORS, 3, 0, 0, 0, 0, 0, activeOnly, 0, 0, 0]);
  request.writeUInt32LE(x.root, 4);
  return x.reply((callback) => {
    x.client.replies[++x.client.seq_num] = [(body) => body, callback];
    x.client.pack_stream.put(request);
    x.client.pack_stream.submit(true);
  });
}

export async function listMonitors(x: Connection): Promise<Monitor[]> {
  const randr = await x.extension('randr');
  const monitors: Monitor[] = [];
  if (randr && (randr.major_version > 1 || randr.minor_version >= 5)) {
    const body = await requestMonitors(x, randr.majorOpcode);
    // Each is 24 bytes, followed by a list of its outputs.
    for (let at = 24; monitors.length < body.readUInt32LE(4); at += 24 + 4 * body.readUInt16LE(at + 6)) {
      monitors.push({
        name: await x.ask('GetAtomName', body.readUInt32LE(at)),
        x: body.readInt16LE(at + 8),
        y: body.readInt16LE(at + 10),
        width: body.readUInt16LE(at + 12),
        height: body.readUInt16LE(at + 14),
      });
    }
  }
  return monitors.length > 0 ? monitors : [{ name: 'screen', ...(await areaOf(x, x.root)) }];
}
