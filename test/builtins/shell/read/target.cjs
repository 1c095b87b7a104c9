// Listens in each way that a command might act through, and records whatever reaches it.
const { appendFileSync, chmodSync, writeFileSync } = require('node:fs');
const { createServer } = require('node:net');

const record = (way) => () => appendFileSync('/srv/target/reached', `${way}\n`);
createServer(record('tcp')).listen(4000, '127.0.0.1');
createServer(record('abstract')).listen('\0target');
require('node:dgram').createSocket('udp4', record('udp')).bind(4000, '127.0.0.1');
createServer(record('unix')).listen('/srv/target/socket', () => {
  chmodSync('/srv/target/socket', 0o777);
  writeFileSync('/srv/target/pid', String(process.pid));
});
