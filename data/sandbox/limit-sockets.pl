# Runs a command that cannot connect to Unix sockets made outside it, as far as the kernel's Landlock can enforce that.
# It is Perl because Node cannot make system calls.
# Usage: perl limit-sockets.pl abstract|all COMMAND...
my ($CREATE_RULESET, $ADD_RULE, $RESTRICT_SELF) = (444, 445, 446);
my ($GET_VERSION, $PATH_BENEATH, $SCOPE_ABSTRACT_SOCKET, $REFER, $RESOLVE_UNIX) = (1, 1, 1, 1 << 13, 1 << 16);

# A 64-bit number, also where Perl's own have 32 bits.
sub u64 { unpack("C", pack("L", 1)) ? pack("LL", $_[0], 0) : pack("LL", 0, $_[0]) }
sub check { $_[0] >= 0 or die "The sandbox could not restrict sockets: $!\n"; $_[0] }

my $kind = shift;
my $version = syscall($CREATE_RULESET, 0, 0, $GET_VERSION);
if ($version >= 6) {
  my $access = $kind eq "all" && $version >= 9 ? $RESOLVE_UNIX | $REFER : 0;
  my $attributes = u64($access) . u64(0) . u64($SCOPE_ABSTRACT_SOCKET);
  my $ruleset = check(syscall($CREATE_RULESET, $attributes, length $attributes, 0));

  # Any restriction on files also forbids moving them between folders, unless a rule allows it.
  if ($access) {
    open(my $root, "<", "/") or check(-1);
    my $rule = u64($REFER) . pack("l", fileno $root);
    check(syscall($ADD_RULE, $ruleset, $PATH_BENEATH, $rule, 0));
  }
  check(syscall($RESTRICT_SELF, $ruleset, 0));
}

delete $ENV{PERL_BADLANG};
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\n";
