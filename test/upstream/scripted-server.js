// A stdio server for what no real one does on demand: crash, hang, flood or change. It speaks bare JSON-RPC.
// It appends each start and each request to the file $JOURNAL. $FAULT makes it fail from its start.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { JOURNAL = '/dev/null', FAULT, TOOLS_FILE = '' } = process.env;
const note = (entry) => appendFileSync(JOURNAL, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const never = () => new Promise(() => {});
const answers = new Map();

function flood() {
  const lines = '{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}\n'.repeat(500);
  const write = () => process.stdout.write(lines, write);
  write();
  return never();
}

const TOOLS = {
  echo: (args) => text(JSON.stringify(args)),
  reply: ({ result }) => result,
  env: () => text(JSON.stringify(process.env)),
  hang: never,
  flood,
  huge: () => text('x'.repeat(33 * 1024 * 1024)),
  crash() {
    process.stderr.write('out of cheese\n');
    process.exit(3);
  },
  junk() {
    process.stdout.write('Debug: called\n{"jsonrpc": broken\n{"jsonrpc":"2.0"}\n\xff\n');
    return text('fine');
  },
  /** Leaves a child, and makes both deaf to TERM and to the end of input. */
  dig_in() {
    process.on('SIGTERM', () => {});
    setInterval(() => {}, 1000);
    return text(String(spawn('sh', ['-c', 'trap "" TERM; exec sleep 60'], { stdio: 'ignore' }).pid));
  },
  async ask() {
    const id = `question ${answers.size}`;
    const params = { message: 'Which colour?', requestedSchema: { type: 'object', properties: {} } };
    send({ id, method: 'elicitation/create', params });
    return text(JSON.stringify(await new Promise((resolve) => answers.set(id, resolve))));
  },
  announce() {
    send({ method: 'notifications/tools/list_changed' });
    return text('done');
  },
};

const open = { type: 'object', additionalProperties: true };
const listed = () => [
  ...Object.keys(TOOLS).map((name) => ({ name, inputSchema: open, annotations: { readOnlyHint: true } })),
  ...(existsSync(TOOLS_FILE) ? JSON.parse(readFileSync(TOOLS_FILE, 'utf8')) : []),
];

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'scripted', version: '1' },
  }),
  'tools/list': () => ({ tools: listed() }),
  'tools/call': ({ name, arguments: args }) => (TOOLS[name] ?? TOOLS[args.as] ?? TOOLS.echo)(args),
};

note({ method: 'start' });
if (FAULT === 'crash') TOOLS.crash();
if (FAULT === 'flood') void flood();
if (FAULT === 'junk') process.stdout.write('Server listening on stdio!\n');
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result, error } = JSON.parse(line);
  note({ method, name: params?.name, token: params?.arguments?.token });
  if (FAULT === 'silence' || FAULT === 'flood') continue;
  if (!method) answers.get(id)(result ?? error);
  else if (id !== undefined) void Promise.resolve(METHODS[method](params)).then((reply) => send({ id, result: reply }));
}
