# Sets up the container for the tests of the systemd toolset.
cd /etc/systemd/system
unit() { printf '%s\n' "${@:2}" >"$1"; }

unit web.service '[Unit]' 'Description=A web server' '[Service]' 'ExecStart=sleep infinity' 'ExecReload=true' \
  '[Install]' 'WantedBy=multi-user.target'
mkdir web.service.d
unit web.service.d/nice.conf '[Service]' 'Nice=5'
ln -s web.service www.service
unit private.service '[Service]' 'ExecStart=sleep infinity'
ln -s private.service app-door.service
unit app-idle.service '[Service]' 'ExecStart=sleep infinity'
unit 'app-worker@.service' '[Service]' 'ExecStart=sleep infinity'
unit php8.2-fpm.service '[Service]' 'ExecStart=sleep infinity'
unit 'a\x2db.mount' '[Mount]' 'What=tmpfs' 'Where=/a-b' 'Type=tmpfs'
unit broken.service '[Service]' 'Type=oneshot' 'ExecStart=sh -c "echo port 80 is taken; sleep 0.2; exit 3"'
unit crashing.service '[Service]' 'ExecStart=sh -c "echo bad setting; sleep 0.05; exit 4"'
unit skipped.service '[Unit]' 'ConditionPathExists=/absent' '[Service]' 'ExecStart=true'
ln -s /dev/null hidden.service
# Logs whatever is appended to /run/talk.
touch /run/talk
unit talker.service '[Service]' 'SyslogIdentifier=talker' 'ExecStart=tail -n +1 -f /run/talk'
unit flood.service '[Service]' 'SyslogLevel=notice' 'LogRateLimitIntervalSec=1ms' 'LogRateLimitBurst=99999' \
  'ExecStart=sh -c "seq 20001; exec sleep infinity"'
unit ../user/notes.service '[Service]' 'ExecStart=sh -c "echo notes are up; exec sleep infinity"' \
  '[Install]' 'WantedBy=default.target'

useradd -m sysgate -G systemd-journal
useradd -m plain
useradd -m lingering
systemctl daemon-reload
loginctl enable-linger lingering
systemctl start web private talker "user@$(id -u lingering)"
systemctl start broken || true
{ seq -f 'line %g' 60; echo '<3>Disk FULL'; printf '\033[31mred\033[0m\n'; } >>/run/talk
