"""A layer settling from a cue."""
