// Incidents in which no unit has failed with a plain message. They have the form of those in incidents.ts.

export const QUIET_INCIDENTS = [
  {
    'a reload failed on a broken site': {
      stage: `systemctl restart nginx; printf 'server {\\n  lisen 81;\\n}\\n' >/etc/nginx/conf.d/typo.conf; systemctl reload nginx || true`,
      mend: 'rm /etc/nginx/conf.d/typo.conf; systemctl reload nginx; : >/var/log/nginx/error.log',
      finding: /nginx\.service failed to reload/,
      cause: [/unknown directive "lisen"/, /^2\t {2}lisen 81;/m],
    },
    'dpkg was killed in a postinst': {
      stage: `
        mkdir -p /root/killed/DEBIAN
        printf 'Package: killed\\nVersion: 1\\nArchitecture: all\\nMaintainer: ops\\nDescription: A test\\n' >/root/killed/DEBIAN/control
        printf '#!/bin/sh\\nkill -KILL $PPID\\n' | install /dev/stdin /root/killed/DEBIAN/postinst
        dpkg-deb --build /root/killed; dpkg --install /root/killed.deb || true`,
      mend: 'dpkg --purge killed',
      finding: /package run was interrupted/,
      cause: [/half installed: killed/, /status half-configured killed/],
    },
    'recent errors follow thousands of harmless lines': {
      stage: `
        script chatty <<'END'
#!/bin/bash
seq -f 'served request %g' 3200
seq -f 'cannot write /var/lib/chatty/%g: Permission denied' 20
exec sleep infinity
END
        service chatty /usr/local/bin/chatty`,
      finding: /chatty\.service logged errors.*\(20\)/,
      cause: [/\/var\/lib\/chatty does not exist/],
    },
    'a dependency is masked': {
      stage: `
        systemctl mask queue.service
        printf '[Unit]\\nRequires=queue.service\\n[Service]\\nExecStart=sleep infinity\\n' | unit billing.service
        systemctl start billing || true`,
      mend: 'systemctl unmask queue.service',
      finding: /billing\.service/,
      cause: [/needs queue\.service, which is masked/, /queue\.service' -> '\/dev\/null'/],
    },
    'a stale lock file stops a job': {
      stage: `
        mkdir -p /var/lib/export; echo 3999999 >/var/lib/export/run.lock
        printf '#!/bin/sh\\n[ -e /var/lib/export/run.lock ] && echo already running && exit 1\\n' | script exporter
        service exporter /usr/local/bin/exporter`,
      mend: 'rm -r /var/lib/export',
      finding: /exporter\.service/,
      cause: [/No process has it open/, /PID 3999999, which is not running: the lock is stale/],
    },
    'resolv.conf is closed to users': {
      stage: 'echo nameserver 192.0.2.53 >/etc/resolv.conf; chmod 600 /etc/resolv.conf',
      mend: 'chmod 644 /etc/resolv.conf',
      finding: /resolv\.conf has mode 600/,
      cause: [/600 root:root '\/etc\/resolv\.conf'/],
    },
  },
  {
    'PostgreSQL is out of connections': {
      stage: `
        echo 'max_connections = 6' >$(echo /etc/postgresql/*/main)/conf.d/few.conf
        systemctl start postgresql; until_true pg_isready
        printf '#!/bin/bash\\nfor n in {1..7}; do sleep infinity | psql & done; wait\\n' | script pool
        service pool /usr/local/bin/pool User=postgres StandardError=null
        until_true 'grep -q "too many clients" /var/log/postgresql/*.log'`,
      mend: "systemctl stop 'postgresql*'; rm /var/log/postgresql/*.log",
      finding: /too many clients/,
      cause: [/few\.conf:1: max_connections = 6/],
    },
    'a log grows fast': {
      stage: `
        printf '#!/bin/sh\\nfor n in $(seq 200); do yes DEBUG polling | head -n 70000; sleep 0.1; done\\n' | script verbose
        service verbose /usr/local/bin/verbose StandardOutput=append:/var/log/verbose.log`,
      mend: 'rm /var/log/verbose.log',
      finding: /verbose\.log grows by \d+ KiB a second/,
      cause: [/\(PID \d+\) has it open/, /DEBUG polling/],
    },
    "a unit's own sandbox makes its folder read-only": {
      stage: `mkdir -p /var/lib/jailed; service jailed 'touch /var/lib/jailed/a' ProtectSystem=strict`,
      finding: /jailed\.service/,
      cause: [/Read-only file system.*Set: ProtectSystem=strict/],
    },
    'a script has Windows line ends': {
      stage: `printf '#!/bin/sh\\r\\ntrue\\r\\n' | script windows; service windows /usr/local/bin/windows`,
      finding: /windows\.service/,
      cause: [/ends in a carriage return/],
    },
    'a condition keeps a unit from starting': {
      stage: `service gated 'sleep infinity' '[Unit]' ConditionPathExists=/etc/gate '[Install]' WantedBy=multi-user.target
        systemctl enable --now gated`,
      mend: 'rm /etc/systemd/system/*.wants/gated.service',
      finding: /gated\.service/,
      cause: [/condition is not met.*ConditionPathExists=\/etc\/gate/],
    },
    'a service was stopped by a signal': {
      stage: `service frozen 'sleep infinity' Type=exec; systemctl kill --signal=STOP frozen`,
      finding: /stopped by a signal/,
      cause: [/Unit: frozen\.service/],
    },
    "logrotate's config is broken": {
      stage: `printf '/var/log/a.log {\\n  rotate many\\n}\\n' >/etc/logrotate.d/shop`,
      mend: 'rm /etc/logrotate.d/shop',
      finding: /logrotate passes over/,
      cause: [/shop:2 bad rotation count/],
    },
    "a cron job's program is not on its PATH": {
      stage: `echo '#!/bin/sh' | script tidy; echo '0 3 * * * root tidy' >/etc/cron.d/tidy`,
      mend: 'rm /etc/cron.d/tidy',
      finding: /cron job in \/etc\/cron\.d\/tidy/,
      cause: [/tidy is not on cron's PATH/],
    },
  },
];
