// Real browsers and office applications for an X11 rig, cut off from every network.
// The web server starts in network and mount namespaces of its own, which have only loopback and where github.com is
// 127.0.0.1. A program joins them through `inside(argv)`, and whatever it launches is in there too.
// This is plain JavaScript because the benchmark uses it as well.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { settingsFiles } from './settings.js';

const ISOLATE = `ip link set lo up && mount --bind "$0/hosts" /etc/hosts &&
mount --bind "$0/firefox-policies" /usr/lib/firefox-esr/distribution && exec "$@"`;

function makeCertificates(folder) {
  const request = (name, ...more) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
    const args = ['req', '-x509', ...key, '-subj', `/CN=${name}`, '-out', `${name}.pem`, ...more];
    execFileSync('openssl', args, { cwd: folder, stdio: 'pipe' });
  };
  request('authority');
  const extensions = ['subjectAltName=DNS:github.com', 'basicConstraints=CA:FALSE'].flatMap((text) => [
    '-addext',
    text,
  ]);
  request('site', '-CA', 'authority.pem', '-CAkey', 'authority.key', ...extensions);
}

function networkOf(pid) {
  try {
    return readlinkSync(`/proc/${pid}/ns/net`);
  } catch {
    return undefined;
  }
}

/** `home` is the HOME of an X11 rig. */
export async function startOffice(home) {
  for (const [path, text] of Object.entries(settingsFiles(home))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  makeCertificates(home);
  const site = [process.execPath, join(import.meta.dirname, 'site.js'), home];
  const server = spawn('unshare', ['--net', '--mount', 'sh', '-c', ISOLATE, home, ...site], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(server, 'exit');
  const ready = await createInterface({ input: server.stdout })[Symbol.asyncIterator]().next();
  if (ready.done) throw new Error('The web server of the office rig did not start.');
  const network = networkOf(server.pid);
  const log = join(home, 'requests.jsonl');

  return {
    inside: (argv) => ['nsenter', `--target=${server.pid}`, '--net', '--mount', ...argv],
    /** `{ host, path, fields }` for each request that the web server has had. */
    requests: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse) : []),
    /** Launched applications outlive their gateway. Only this rig's processes are in its network namespace. */
    async stop() {
      for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name) && networkOf(name) === network)) {
        try {
          process.kill(Number(pid), 'SIGKILL');
        } catch {
          // It went with its parent.
        }
      }
      await ended;
    },
  };
}
