"""A diagram of who is related to whom."""
