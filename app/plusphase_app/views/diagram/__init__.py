"""A diagram of names and their relations."""
