// Ways in which a server goes wrong, each as a script that brings it about in the booted image.
// `finding` picks the incident's line from Triage. `cause` is what a reader must have been told after following it up.
import { expect, vi } from 'vitest';

const HELPERS = `
  unit() { cat >/etc/systemd/system/$1; systemctl daemon-reload; }
  # service NAME COMMAND [SETTING...]
  service() { printf '%s\\n' '[Service]' "ExecStart=$2" "\${@:3}" | unit $1.service; systemctl start $1 || true; }
  script() { cat >/usr/local/bin/$1; chmod 755 /usr/local/bin/$1; }
  disk() { mkdir -p $1; mount -t tmpfs -o $2 tmpfs $1; }
  until_true() { timeout 60 bash -c "until $1; do sleep 0.1; done"; }
`;

export const SIX_INCIDENTS = {
  'a timer never fires': {
    stage: `
      printf '[Service]\\nType=oneshot\\nExecStart=true\\n' | unit report.service
      printf '[Timer]\\nOnCalendar=*-02-30 03:00\\n' | unit report.timer
      systemctl start report.timer`,
    finding: /report\.timer/,
    cause: [/\*-02-30 03:00:00 does not exist/],
  },
  'a service exits at once, again and again': {
    stage: `
      mkdir -p /etc/orders
      printf '{\\n  "port": 9100,\\n  "workers": 4,,\\n  "debug": false\\n}\\n' >/etc/orders/config.json
      printf '#!/bin/sh\\necho starting\\njq . </etc/orders/config.json && exec sleep infinity\\n' | script orders
      service orders /usr/local/bin/orders Restart=always RestartSec=5`,
    finding: /orders\.service/,
    cause: [/crash loop/, /parse error.*line 3/, /\/etc\/orders\/config\.json/, /^3\t {2}"workers": 4,,$/m],
  },
  'a file system is full': {
    stage: `
      disk /srv/data size=16m
      mkdir -p /srv/data/{app/log,uploads}
      head -c 1M /dev/zero >/srv/data/uploads/photo.jpg
      yes 'DEBUG polling' >/srv/data/app/log/debug.log || true`,
    mend: 'umount /srv/data',
    finding: /\/srv\/data is 100% full/,
    cause: [/Largest files:\n {2}15M \/srv\/data\/app\/log\/debug\.log/],
  },
  'a service cannot bind': {
    stage: `
      echo 'require("net").createServer().listen(9200, "127.0.0.1")' >/opt/listen.js
      service legacy-api 'node /opt/listen.js' User=daemon
      until_true 'ss -ltn | grep -q :9200'
      service api 'node /opt/listen.js'`,
    finding: /: api\.service/,
    cause: [/already in use/, /tcp 127\.0\.0\.1:9200.*unit legacy-api\.service/],
  },
  'a service gets "permission denied"': {
    stage: `
      mkdir -p /var/lib/invoices/out
      chown www-data /var/lib/invoices/out
      chmod 750 /var/lib/invoices
      service invoices 'touch /var/lib/invoices/out/today.pdf' User=www-data`,
    finding: /invoices\.service/,
    cause: [/Permission denied/, /as www-data/, /^drwxr-x--- 750 root:root '\/var\/lib\/invoices'$/m],
  },
  'a certificate ends in three days': {
    stage: `
      mkdir -p /etc/shop/tls
      openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 3 -subj /CN=shop.example.test \\
        -keyout /etc/shop/tls/shop.key -out /etc/shop/tls/shop.crt`,
    mend: 'rm -r /etc/shop',
    finding: /shop\.crt/,
    cause: [/\/etc\/shop\/tls\/shop\.crt ends on \d{4}-\d\d-\d\d, in 3 days/, /CN ?= ?shop\.example\.test/],
  },
};

/** In groups that are staged together. `mend` undoes what stopping the group's units does not. */
export const MORE_INCIDENTS = [
  {
    'a typo in the config of nginx': {
      stage: `printf 'server {\\n  lisen 81;\\n}\\n' >/etc/nginx/conf.d/typo.conf; systemctl restart nginx || true`,
      mend: 'rm /etc/nginx/conf.d/typo.conf',
      finding: /nginx\.service/,
      cause: [/unknown directive "lisen"/, /^2\t {2}lisen 81;/m],
    },
    "a service's program is gone": {
      stage: 'service mailer /opt/mailer/bin/run',
      finding: /mailer\.service/,
      cause: [/\/opt\/mailer does not exist/],
    },
    'a unit file is invalid': {
      stage: `printf '[Timer]\\nOnCalendar=every night\\n' | unit nightly.timer; systemctl start nightly.timer || true`,
      finding: /nightly\.timer/,
      cause: [/invalid/, /^2\tOnCalendar=every night/m],
    },
    'inodes run out': {
      stage: `disk /srv/sessions size=64m,nr_inodes=300; mkdir /srv/sessions/php; touch /srv/sessions/php/{1..400} 2>/dev/null || true`,
      mend: 'umount /srv/sessions',
      finding: /\/srv\/sessions.*inodes/,
      cause: [/29\d in \/srv\/sessions\/php/],
    },
    'a deleted file still fills a disk': {
      stage: `
        disk /srv/spool size=8m
        printf '#!/bin/sh\\nexec >/srv/spool/old.log\\nrm /srv/spool/old.log\\nyes\\nexec sleep infinity\\n' | script spooler
        service spooler /usr/local/bin/spooler StandardError=null`,
      mend: 'umount /srv/spool',
      finding: /\/srv\/spool is 100% full/,
      cause: [/still held open: 8M \/srv\/spool\/old\.log \(deleted\), by sleep/],
    },
    'a file system turned read-only': {
      stage: `disk /srv/media size=1m; echo 'tmpfs /srv/media tmpfs defaults 0 0' >>/etc/fstab; mount -o remount,ro /srv/media`,
      mend: 'umount /srv/media; : >/etc/fstab',
      finding: /\/srv\/media/,
      cause: [/is read-only/],
    },
    'a disk was never mounted': {
      stage: `echo 'tmpfs /srv/backup tmpfs nofail 0 0' >>/etc/fstab`,
      finding: /\/srv\/backup/,
      cause: [/is not mounted/, /^\d+\ttmpfs \/srv\/backup/m],
    },
  },
  {
    'a process runs out of file descriptors': {
      stage: `
        printf '#!/bin/bash\\nwhile exec {fd}</etc/passwd && ((fd < 95)); do :; done\\nexec sleep infinity\\n' | script leaky
        service leaky /usr/local/bin/leaky LimitNOFILE=96`,
      finding: /files open/,
      cause: [/its limit is 96/, /Unit: leaky\.service/, /^ +8\d \/etc\/passwd/m],
    },
    'a process spins': {
      stage: `service spinner "sh -c 'while :; do :; done'" RuntimeMaxSec=120`,
      finding: /sh \(PID \d+\).*% of a CPU/,
      cause: [/Unit: spinner\.service/],
    },
    'zombies pile up': {
      stage: `service reaper "bash -c 'for i in {1..30}; do sleep 1 & done; exec sleep infinity'"`,
      finding: /30 zombie/,
      cause: [/Unit: reaper\.service/],
    },
    'an enabled service was stopped': {
      stage: 'systemctl enable --now cron; systemctl stop cron',
      mend: 'systemctl disable cron',
      finding: /cron\.service/,
      cause: [/is enabled, but is not running/, /Stopped cron/],
    },
    'a running service cannot write': {
      stage: `mkdir -m 700 /var/lib/thumbs; service thumbs "sh -c 'touch /var/lib/thumbs/a.png; exec sleep infinity'" User=www-data`,
      finding: /thumbs\.service/,
      cause: [/Permission denied/, /700 root:root '\/var\/lib\/thumbs'/],
    },
    "nginx's upstream is down": {
      stage: `
        echo 'server { listen 127.0.0.1:81; location / { proxy_pass http://127.0.0.1:9300; } }' >/etc/nginx/conf.d/app.conf
        systemctl restart nginx
        curl -s http://127.0.0.1:81/`,
      mend: ': >/var/log/nginx/error.log',
      finding: /nginx\/error\.log/,
      cause: [/Connection refused/, /Nothing listens on port 9300/],
    },
    'a server stops accepting connections': {
      stage: `
        echo 'require("net").createServer().listen({ port: 9400, host: "127.0.0.1", backlog: 1 }, () => process.kill(process.pid, "SIGSTOP"))' >/opt/hung.js
        service hung 'node /opt/hung.js' KillSignal=KILL
        until_true 'ss -ltn | grep -q :9400'
        for try in 1 2 3; do curl -sm 0.3 http://127.0.0.1:9400/ || true; done`,
      finding: /port 9400/,
      cause: [/queue is full/, /unit hung\.service/],
    },
  },
  {
    'no name server is set': {
      stage: `rm -f /etc/resolv.conf; echo '# nameserver 192.0.2.53' >/etc/resolv.conf`,
      finding: /Names cannot be resolved/,
      cause: [/has no nameserver/, /^1\t# nameserver/m],
    },
    'the default route is gone': {
      stage: 'ip link add inner type veth peer name outer; ip address add 192.0.2.2/24 dev inner',
      mend: 'ip link delete inner',
      finding: /default route/,
      cause: [/There is no default route/],
    },
    'a timer was never enabled': {
      stage: `printf '[Timer]\\nOnCalendar=daily\\n[Install]\\nWantedBy=timers.target\\n' | unit cleanup.timer`,
      finding: /cleanup\.timer/,
      cause: [/neither enabled nor started/],
    },
    'cron ignores a job': {
      stage: `echo '0 3 * * * root true' >/etc/cron.d/backup.sh`,
      finding: /cron\.d\/backup\.sh/,
      cause: [/its name has a dot/],
    },
    'an upgrade was interrupted': {
      stage: `
        mkdir -p /root/halfway/DEBIAN
        printf 'Package: halfway\\nVersion: 1\\nArchitecture: all\\nMaintainer: ops\\nDescription: A test\\n' >/root/halfway/DEBIAN/control
        dpkg-deb --build /root/halfway; dpkg --unpack /root/halfway.deb`,
      mend: 'dpkg --purge halfway',
      finding: /half installed/,
      cause: [/halfway/, /status unpacked halfway/],
    },
    '/tmp lost its mode': {
      stage: 'chmod 755 /tmp',
      mend: 'chmod 1777 /tmp',
      finding: /\/tmp has mode/,
      cause: [/755, and should have 1777/],
    },
    'a unit was edited and not reloaded': {
      stage: `service edited 'sleep infinity'; echo Nice=5 >>/etc/systemd/system/edited.service`,
      finding: /edited\.service/,
      cause: [/daemon-reload has not been run/],
    },
    'SSH logins keep failing': {
      stage: `
        systemctl start ssh
        for try in {1..20}; do ssh -F none -o BatchMode=yes -o StrictHostKeyChecking=no -o KexAlgorithms=curve25519-sha256 absent@127.0.0.1 2>/dev/null || true; done`,
      finding: /SSH logins failed/,
      cause: [/Invalid user absent from 127\.0\.0\.1/],
    },
  },
  {
    'a service crashes a moment after each start': {
      stage: `service flaky "sh -c 'sleep 1; echo panic: lost the queue; exit 2'" Restart=always RestartSec=0.2 "[Unit]" StartLimitIntervalSec=0`,
      finding: /flaky\.service is in a crash loop/,
      cause: [/panic: lost the queue/],
    },
    'a certificate has ended': {
      stage: `
        mkdir -p /srv/old; cd /srv/old
        openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=old.example.test -keyout key.pem |
          openssl x509 -req -signkey key.pem -days -1 -out fullchain.pem`,
      finding: /fullchain\.pem ended on/,
      cause: [/^ENDED .*old\.example\.test/m],
    },
    // The container shares its kernel and memory with the machine that runs the tests, so these two have stand-ins.
    'memory is short (stand-in figures)': {
      stage: `
        sed 's/^MemAvailable:.*/MemAvailable: 1024 kB/' /proc/meminfo >/run/meminfo
        mount --bind /run/meminfo /proc/meminfo`,
      mend: 'umount /proc/meminfo',
      finding: /Memory is short/,
      cause: [/1 MiB of \d+ MiB is available\. The largest process is \S+ \(PID/, /^Memory: [1-9]/m],
    },
    'the kernel killed a process for memory, before the last reboot (stand-in log)': {
      stage: `
        script journalctl <<'END'
#!/bin/bash
# The entry is from before the last reboot, and these options keep to the present boot.
[[ " $* " =~ \\ (--dmesg|-k|--boot|-b)\\  ]] && exit
[[ $* == *_TRANSPORT=kernel* ]] || exec /usr/bin/journalctl "$@"
echo '2026-01-05T03:00:00+0000 kernel: Out of memory: Killed process 812 (java) total-vm:9000000kB'
END`,
      mend: 'rm /usr/local/bin/journalctl',
      finding: /Memory ran out/,
      cause: [/Killed process 812 \(java\)/],
    },
  },
];

export async function stage(machine, incidents) {
  const scripts = Object.values(incidents).map((incident) => incident.stage);
  const { code, stderr } = await machine.exec([HELPERS, ...scripts].join('\n'));
  expect(code, stderr).toBe(0);
}

/** Runs Triage until it shows every incident, since a service takes a moment to fail. `call` gives a tool's text. */
export async function triageShowing(machine, call, incidents) {
  const look = async () => {
    const text = await call('Triage', {});
    for (const { finding } of Object.values(incidents)) expect(text).toMatch(finding);
    return text;
  };
  const lookUntilShown = () => vi.waitFor(look, { timeout: 50_000, interval: 200 });
  await lookUntilShown();
  // systemd knows of a failure before the journal has its last lines.
  await machine.exec('journalctl --sync');
  return lookUntilShown();
}

/** Makes the call that Triage names for the incident, and expects its cause within those two calls and 6 KB. */
export async function expectSolved(call, triage, { finding, cause }) {
  const lines = triage.split('\n');
  const at = lines.findIndex((line) => finding.test(line));
  const [, tool, args] = /^ {2}Next: (\w+) (.*)$/.exec(lines[at + 1]) ?? [];
  expect(tool, triage).toBeDefined();
  const answer = await call(tool, JSON.parse(args));
  for (const fact of cause) expect([lines[at], lines[at + 1], answer].join('\n')).toMatch(fact);
  expect(Buffer.byteLength(triage + answer)).toBeLessThan(6000);
}
