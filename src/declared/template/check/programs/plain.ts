import { BUILT_IN } from '../../bash.ts';
import { names } from './getopt.ts';

/**
 * Programs that are known not to take a command among their operands. So `ssh` in `systemctl status ssh` is only a
 * word, and a `--` is their own. A program that is missing here is doubted, which narrows its values at worst.
 */
const PLAIN = new Set(
  names(`apk apt apt-cache apt-get apt-mark awk b2sum base32 base64 basename blkid bzip2 cat chage chattr chgrp chmod
  chown cksum cmp column comm convert cp curl cut date dd df diff dig dirname dmesg dnf dpkg dpkg-query du egrep expand
  expr fgrep file findmnt flatpak fmt fold free fuser gawk getent getfacl git gpasswd grep groupadd groupdel groups gunzip
  gzip head hexdump host hostname hostnamectl iconv id identify install iptables join journalctl jq kill killall last ln
  locate logger loginctl ls lsattr lsblk lsof mail mailx man mawk md5sum mkdir mkfifo mktemp mount mv namei netstat nl
  notify-send nproc nslookup numfmt od openssl pacman passwd paste pg_dump pgrep pidof ping pip pip3 pkill printenv ps
  readlink realpath rev rg rm rmdir rpm rsync scp sed seq service setfacl sha1sum sha256sum sha512sum shuf sleep snap sort
  split ss stat strings sysctl systemctl tac tail tar tee timedatectl touch tr traceroute tree truncate ufw umount uname
  uniq unlink unzip uptime useradd userdel usermod wall wc wget whatis whereis which who whoami whois xxd xz yes yum zcat zgrep
  zip zstd zypper`),
);

export const isPlain = (program: string) => PLAIN.has(program) || BUILT_IN.has(program);
