# A FIFO can be written even on a read-only mount. Where the kernel has Landlock, this allows opening a file for
# writing only below /dev, which is the sandbox's own, and then runs its arguments. Node cannot make these calls.
my ($create_ruleset, $add_rule, $restrict_self) = (444, 445, 446);
my ($write_file, $path_beneath) = (2, 1);
my $handled = pack 'Q', $write_file;
my $ruleset = syscall $create_ruleset, $handled, length $handled, 0;
if ($ruleset >= 0) {
  open my $dev, '<', '/dev' or die "/dev: $!\n";
  my $rule = pack 'Ql', $write_file, fileno $dev;
  syscall($add_rule, $ruleset, $path_beneath, $rule, 0) == 0 or die "Landlock: $!\n";
  syscall($restrict_self, $ruleset, 0) == 0 or die "Landlock: $!\n";
}
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\n";
