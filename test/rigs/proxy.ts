import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Agent, setGlobalDispatcher } from 'undici';
import { vi } from 'vitest';
import { projectRoot } from '../helpers/files.ts';
import { startServer } from '../helpers/server.ts';
import { hasProgram } from '../helpers/suites.ts';
import { startProvider } from './oidc.ts';
import { PASSWORD, PROXIES, writeUsers } from './proxy-programs.ts';
import { freePort } from './sshd.js';

export const HOST = 'ops.example.test';
export const examples = join(projectRoot, 'webauth-examples');
const NOBODY = 65534;
const trustedCertificates = [];

// Where .ci/run installs conda-forge's programs, and where Debian keeps its servers.
process.env.PATH += `:${process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache')}/sysgate/tools/bin:/usr/sbin`;

export const programs = (...names) =>
  Object.fromEntries(['openssl', 'htpasswd', ...names].map((name) => [name, hasProgram(name)]));

/** Copies a shipped file into `folder`. A replacement that finds nothing is an error: the example has drifted. */
function install(example, folder, replacements) {
  const text = readFileSync(join(examples, example), 'utf8');
  const olds = Object.keys(replacements);
  const missing = olds.find((old) => !text.includes(old));
  if (missing) throw new Error(`webauth-examples/${example} no longer contains "${missing}".`);
  // In one pass, or the free port 41803 would be taken for the example's 4180.
  const anyOld = new RegExp(olds.map((old) => old.replace(/[^\w\s]/g, '\\$&')).join('|'), 'g');
  const replaced = text.replace(anyOld, (old) => replacements[old]);
  const path = join(folder, basename(example));
  writeFileSync(path, replaced);
  return path;
}

/** Makes a certificate, and has this process's `fetch` trust it and find every name on loopback. */
function makeCertificate(folder) {
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=${basename(folder)}
    -addext subjectAltName=DNS:*.example.test,IP:127.0.0.1 -keyout key.pem -out cert.pem`;
  execFileSync('openssl', request.split(/\s+/), { cwd: folder, stdio: 'pipe' });
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => readFileSync(join(folder, name)));
  const lookup = (_name, _options, found) => found(null, [{ address: '127.0.0.1', family: 4 }]);
  trustedCertificates.push(cert);
  setGlobalDispatcher(new Agent({ connect: { ca: trustedCertificates, lookup, autoSelectFamily: true } }));
  return { cert, key };
}

/** Runs a program until the rig stops or this process dies, and waits for `url` to refuse a stranger. Gives a reader of its output. */
async function startDaemon({ folder, cleanUps }, command, url, { env = {}, refusesRoot = false } = {}) {
  const dropsRoot = refusesRoot && process.getuid() === 0;
  if (dropsRoot) for (const name of ['.', ...readdirSync(folder)]) chownSync(join(folder, name), NOBODY, NOBODY);
  const account = dropsRoot ? [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : [];
  const child = spawn('setpriv', [...account, '--pdeathsig', 'KILL', ...command], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, SSL_CERT_FILE: join(folder, 'cert.pem'), ...env },
  });
  const closed = once(child, 'close');
  cleanUps.push(() => child.kill('SIGKILL') && closed);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));

  let answer = 'nothing';
  async function settled() {
    answer = await fetch(url, { method: 'DELETE' }).then(
      ({ status }) => status,
      (error) => error.cause ?? error,
    );
    return answer === 401 || child.exitCode !== null;
  }
  await vi.waitUntil(settled, { timeout: 30_000, interval: 50 }).catch(() => {});
  if (answer === 401) return () => output;
  const log = join(folder, 'error.log');
  if (existsSync(log)) output += readFileSync(log, 'utf8');
  throw new Error(`Expected 401 from ${command[0]}, and got ${answer}:\n${output}`);
}

async function startOauth2Proxy(rig) {
  const address = `127.0.0.1:${await freePort()}`;
  const config = install('oauth2-proxy/oauth2-proxy.cfg', rig.folder, { 'https://ops.example.com': rig.origin });
  const provider = install('oauth2-proxy/provider.yaml', rig.folder, {
    '127.0.0.1:4180': address,
    '/etc/oauth2-proxy': rig.folder,
    'https://ops.example.com/gw/mcp': rig.url,
    'https://id.example.com': rig.provider.issuer,
  });
  const command = ['oauth2-proxy', '--config', config, '--alpha-config', provider];
  const env = { OAUTH2_PROXY_COOKIE_SECRET: randomBytes(16).toString('hex') };
  await startDaemon(rig, command, `http://${address}/gw/console/oauth2/auth`, { env });
  return address;
}

function startGateway({ folder, origin, provider }, { check, overTcp, tools, limits, edits, env }) {
  mkdirSync(join(folder, 'conf.d'), { recursive: true });
  writeFileSync(join(folder, 'conf.d/test.yaml'), JSON.stringify({ spec: { tools } }));
  const config = install('sysgate.yaml', folder, {
    'https://ops.example.com': origin,
    '/run/sysgate': folder,
    '172.30.0.2': '127.0.0.1',
    ...(limits && { '\nspec:\n': `\nspec:\n  limits: ${JSON.stringify(limits)}\n` }),
    ...(check === 'sysgate' && { '# jwt:': 'jwt:', 'https://id.example.com': provider.issuer }),
    ...edits,
  });
  const listen = overTcp ? '127.0.0.1:0' : `unix:${folder}/mcp.sock`;
  return startServer(config, { listen, env: { ...env, NODE_EXTRA_CA_CERTS: join(folder, 'cert.pem') } });
}

/** What to replace in an example, beyond the proxy's own port. */
async function siteReplacements(rig, name, check) {
  const { folder, gateway, provider } = rig;
  const { overTcp } = PROXIES[name];
  const checker = overTcp ? 'oauth2-proxy:4180' : '127.0.0.1:4180';
  return {
    ...(check === 'password' && { [`/etc/${name === 'apache' ? 'apache2' : name}/sysgate.`]: `${folder}/sysgate.` }),
    ...(check === 'oauth2-proxy' && { [checker]: await startOauth2Proxy(rig) }),
    ...(check === 'openidc' && {
      'https://id.example.com': provider.issuer,
      'https://ops.example.com': rig.origin,
      '/etc/apache2/sysgate.': `${folder}/sysgate.`,
    }),
    ...(overTcp ? { 'sysgate:8080': new URL(gateway.url).host } : { '/run/sysgate': folder }),
    'ops.example.com': HOST,
    '/etc/ssl/sysgate': folder,
  };
}

/**
 * Runs a shipped example in its real proxy, in front of the shipped sysgate.yaml and any further `tools` and `limits`.
 * `edits` are more replacements in that file, and `env` is the gateway's.
 * `check` is what checks credentials: 'password', 'oauth2-proxy', 'openidc' or 'sysgate'.
 * alice has no groups; with tokens there is also ada, in the group admin. Call it in `beforeAll`, and return `stop`.
 */
export async function startExample(example, check, { tools = [], limits = undefined, edits = {}, env = {} } = {}) {
  const name = example.split('/')[0];
  const proxy = PROXIES[name];
  const folder = mkdtempSync(join(tmpdir(), 'sysgate-proxy-'));
  const cleanUps = [() => rmSync(folder, { recursive: true, force: true })];
  const port = await freePort();
  const origin = `https://${HOST}:${port}`;
  const rig = {
    folder,
    cleanUps,
    origin,
    url: `${origin}/gw/mcp`,
    async credentials(user) {
      if (check === 'password') return { authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}` };
      return { authorization: `Bearer ${await rig.provider.token(user, rig.url)}` };
    },
    async stop() {
      for (const cleanUp of cleanUps.toReversed()) await cleanUp();
    },
  };
  try {
    const certificate = makeCertificate(folder);
    if (check === 'password') writeUsers(folder);
    else {
      rig.provider = await startProvider(
        certificate,
        { alice: undefined, ada: ['staff', 'admin'] },
        `${origin}/gw/console/oauth2/callback`,
      );
      writeFileSync(join(folder, 'sysgate.secret'), rig.provider.secret);
      const forApache = `OIDCClientSecret ${rig.provider.secret}\nOIDCCryptoPassphrase ${randomBytes(32).toString('hex')}\n`;
      writeFileSync(join(folder, 'sysgate.secrets'), forApache);
      cleanUps.push(rig.provider.stop);
    }
    rig.restartGateway = async () => {
      await rig.gateway?.stop();
      rig.gateway = await startGateway(rig, { check, overTcp: proxy.overTcp, tools, limits, edits, env });
    };
    cleanUps.push(() => rig.gateway?.stop());
    await rig.restartGateway();
    const replacements = { ...proxy.replacements({ port }), ...(await siteReplacements(rig, name, check)) };
    const site = install(example, folder, replacements);
    rig.proxyOutput = await startDaemon(rig, proxy.command({ folder, site, port }), rig.url, {
      refusesRoot: proxy.refusesRoot,
    });
    return rig;
  } catch (error) {
    await rig.stop();
    throw error;
  }
}
