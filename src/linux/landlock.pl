# Takes folders, then "--" and a program's words. Where the kernel has Landlock, the program can write, make and remove
# files only below those folders. That stops even writing to a FIFO, as a read-only mount does not. Node cannot make
# these calls.
my ($create_ruleset, $add_rule, $restrict_self) = (444, 445, 446);
my ($ask_version, $path_beneath) = (1, 1);
my ($write_make_remove, $truncate) = (0x1ff2, 0x4000);
my @folders;
push @folders, $_ while ($_ = shift) ne '--';
my $version = syscall $create_ruleset, 0, 0, $ask_version;
if ($version > 0) {
  my $rights = $write_make_remove | ($version >= 3 ? $truncate : 0);
  my $handled = pack 'Q', $rights;
  my $ruleset = syscall $create_ruleset, $handled, length $handled, 0;
  for my $path (@folders) {
    open my $folder, '<', $path or next;
    my $rule = pack 'Ql', $rights, fileno $folder;
    syscall($add_rule, $ruleset, $path_beneath, $rule, 0) == 0 or die "Landlock: $!\n";
  }
  syscall($restrict_self, $ruleset, 0) == 0 or die "Landlock: $!\n";
}
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\n";
