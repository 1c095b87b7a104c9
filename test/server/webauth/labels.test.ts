import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { projectRoot } from '../../helpers/files.ts';

const read = (path) => parse(readFileSync(join(projectRoot, 'webauth-examples', path), 'utf8'));

/** The labels that say the same as part of a Traefik file. Docker supplies a server's host, so only its port is one. */
function asLabels(value, path) {
  if (path.endsWith('.servers')) return value.map(({ url }) => [path.replace(/s$/, '.port'), new URL(url).port]);
  if (typeof value !== 'object' || Array.isArray(value)) return [[path, String(value)]];
  const entries = Object.entries(value);
  if (entries.length === 0) return [[path, 'true']];
  return entries.flatMap(([key, inner]) => asLabels(inner, `${path}.${key}`));
}

const ignoringCase = (labels) => Object.fromEntries(labels.map(([key, value]) => [key.toLowerCase(), value]));

test.each(['basic', 'forward-auth'])('the Docker labels say what traefik/%s.yaml says', (name) => {
  const { services } = read(`traefik/${name}.compose.yaml`);
  const expected = [['traefik.enable', 'true'], ...asLabels(read(`traefik/${name}.yaml`).http, 'traefik.http')];
  const labels = Object.values(services).flatMap((service) => Object.entries(service.labels ?? {}));
  expect(ignoringCase(labels)).toEqual(ignoringCase(expected));
  expect(read('sysgate.yaml').spec.http.trustedProxies).toEqual([services.traefik.networks.sysgate.ipv4_address]);
});
