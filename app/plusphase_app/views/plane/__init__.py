"""A two-input network's points and decision regions."""
