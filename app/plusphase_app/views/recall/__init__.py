"""Views of a network that settles on a cue."""
