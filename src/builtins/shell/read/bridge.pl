# systemctl and its kin start this in place of connecting to the bus, and talk to it on stdin and stdout. It takes a
# free line from the folder in its argument, and copies both ways until either side closes.
use Fcntl;

# The client cannot signal its child, but waits for it to exit. So a grandchild does the work, apart from the command.
exit if fork;
setpgrp;
close STDERR;

chdir $ARGV[0] or exit 1;
sysopen my $free, 'free', O_RDONLY or exit 1;
sysread $free, my $line, 1 or exit 1;
sysopen my $replies, "$line.replies", O_RDONLY | O_NONBLOCK or exit 1;
sysopen my $calls, "$line.calls", O_WRONLY or exit 1;
# Both are one socket, which comes non-blocking.
fcntl STDIN, F_SETFL, 0;

my @ways = ([\*STDIN, $calls], [$replies, \*STDOUT]);
while (1) {
  my $ready = '';
  vec($ready, fileno $_->[0], 1) = 1 for @ways;
  select $ready, undef, undef, undef;
  for my $way (grep { vec $ready, fileno $_->[0], 1 } @ways) {
    sysread $way->[0], my $bytes, 65536 or exit;
    syswrite $way->[1], $bytes or exit;
  }
}
