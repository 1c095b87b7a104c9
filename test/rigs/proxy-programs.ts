import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const PASSWORD = 'correct horse';

function write(folder, name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Gives alice a password in both formats: htpasswd's and Caddy's. The lowest bcrypt cost keeps requests quick. */
export function writeUsers(folder) {
  const entry = execFileSync('htpasswd', ['-niBC', '4', 'alice'], { input: PASSWORD, encoding: 'utf8' }).trim();
  write(folder, 'sysgate.htpasswd', `${entry}\n`);
  write(folder, 'sysgate.users', `${entry.replace(':', ' ')}\n`);
}

const APACHE_MODULES = `mpm_event authn_core authn_file authz_core authz_user auth_basic auth_openidc
  headers proxy proxy_http ssl`.split(/\s+/);

/**
 * For each proxy: what to replace in its examples, and the command that serves one (`site`) from a private folder.
 * The main config written here stands in for the distribution's. Each runs as one process, so none can be left behind.
 */
export const PROXIES = {
  nginx: {
    replacements: ({ port }) => ({ 'listen 443': `listen 127.0.0.1:${port}` }),
    command({ folder, site }) {
      const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
        (kind) => `${kind}_temp_path ${folder}/${kind};`,
      );
      const main = `daemon off; master_process off; pid ${folder}/nginx.pid; events {}
        http { access_log off; proxy_read_timeout 20s; ${temporary.join(' ')} include ${site}; }`;
      return ['nginx', '-e', 'stderr', '-c', write(folder, 'nginx.conf', main)];
    },
  },
  apache: {
    refusesRoot: true,
    replacements: ({ port }) => ({ '*:443': `*:${port}` }),
    command({ folder, site, port }) {
      const main = [
        ...APACHE_MODULES.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`),
        'ServerName localhost',
        `Listen 127.0.0.1:${port}`,
        `DefaultRuntimeDir ${folder}`,
        `PidFile ${folder}/apache.pid`,
        `ErrorLog ${folder}/error.log`,
        `OIDCCABundlePath ${folder}/cert.pem`,
        `Include ${site}`,
      ];
      return ['apache2', '-X', '-d', folder, '-f', write(folder, 'apache.conf', main.join('\n'))];
    },
  },
  caddy: {
    replacements: () => ({}),
    command({ folder, site, port }) {
      const options = ['admin off', 'auto_https disable_redirects', 'default_bind 127.0.0.1', `https_port ${port}`];
      const main = `{\n${options.join('\n')}\n}\nimport ${site}\n`;
      return ['caddy', 'run', '--config', write(folder, 'Caddyfile', main)];
    },
  },
  traefik: {
    overTcp: true,
    replacements: () => ({}),
    command: ({ site, port }) => [
      'traefik',
      '--global.checkNewVersion=false',
      '--global.sendAnonymousUsage=false',
      `--entryPoints.websecure.address=127.0.0.1:${port}`,
      `--providers.file.filename=${site}`,
    ],
  },
};
