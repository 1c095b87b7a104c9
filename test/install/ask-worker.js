// Runs inside the container, in the gateway's place: sends the request on stdin to a worker, and prints the last reply.
import { createHash } from 'node:crypto';
import { connect } from 'node:net';
import { json, text } from 'node:stream/consumers';

const { profile, entry, args } = await json(process.stdin);
const digest = createHash('sha256').update(JSON.stringify(entry)).digest('hex').slice(0, 32);
const caller = { name: 'test', roles: [] };
const request = { op: 'run', id: String(process.pid), name: entry.name, digest, args, caller, variables: {} };
const socket = connect(`/run/sysgate/workers/${profile}.sock`);
socket.write(`${JSON.stringify({ type: 'request', request })}\n`);
console.log((await text(socket)).trim().split('\n').at(-1));
