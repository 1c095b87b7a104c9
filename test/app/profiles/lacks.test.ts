import { expect, test } from 'vitest';
import { PACK_NAMES } from '../../../src/config/packs.ts';
import { lacksOf } from '../../../src/output/sandbox/lacks.ts';
import { load } from '../../config/helpers.ts';

const worker = { kind: 'worker', name: 'p', network: false, write: [], hide: [] };
const wordsIn = (command, sandbox = {}) => lacksOf(command, { ...worker, ...sandbox }).map(({ word }) => word);

test.each([
  ['curl -s http://localhost/', ['curl']],
  [['/usr/bin/wget', '-q', '{{url}}'], ['wget']],
  ['set -e\nif timeout 5 ping -c 1 {{host}}; then echo up; fi', ['ping']],
  ['echo "code: $(curl -s localhost)"', ['curl']],
  ['cd /srv && LC_ALL=C sudo -n nginx -t', ['sudo']],
  ['pg_isready -h 127.0.0.1', ['pg_isready']],
  ['psql -l; psql -U app --host=db.example.com -l', ['psql']],
  ['mysqladmin -h127.0.0.1 ping', ['mysqladmin']],
  ['pg_isready; pg_dump -h /run/postgresql app | du -h x; mysql -h localhost', []],
  ['nc -U /run/x.sock', []],
  ['curl --unix-socket /run/x.sock http://localhost/', []],
  ['echo "try; curl it" # then sudo it', []],
  ['grep sudo /var/log/auth.log; journalctl -u ssh; dpkg -l curl', []],
  ['case $1 in\n  ssh) echo 22 ;;\n  su | sudo) echo root ;;\nesac', []],
  ['[[ -f /usr/bin/sudo && ! -u /usr/bin/sudo ]] || [[ -e a && /bin/su -nt a ]]', []],
  ['files=(/usr/bin/sudo /bin/su); more=(\n  /usr/bin/sudo\n); ls -l \\\n  /usr/bin/sudo', []],
  ['[[ $(sudo -n id -u) == 0 ]]', ['sudo']],
  ['ids=($(nice -n 5 /usr/bin/sudo id))', ['sudo']],
  ['cat <<EOF\nsudo apt-get update\nEOF', []],
  ['find /tmp; ps ax; ss -tln', []],
])('in a worker, %j lacks %j', (command, words) => {
  expect(wordsIn(command)).toEqual(words);
});

test('a profile that has the right lacks nothing', () => {
  expect(wordsIn('sudo -u postgres curl localhost; curl localhost', { user: 'root', network: true })).toEqual([]);
});

test("bubblewrap's own /tmp, processes and interfaces are named", () => {
  const kind = 'bubblewrap';
  expect(wordsIn('du -sh /tmp; ps ax', { kind })).toEqual(['/tmp', 'ps']);
  expect(wordsIn('ss -tln > /tmp/ports', { kind })).toEqual(['ss']);
  expect(wordsIn('find /tmp', { kind, write: ['/tmp'] })).toEqual([]);
});

test('no packaged tool is taken for one that needs sudo or the network', () => {
  const { tools } = load({ packs: PACK_NAMES }).config;
  expect(tools.length).toBeGreaterThan(0);
  expect(tools.flatMap(({ command }) => wordsIn(command))).toEqual([]);
});
