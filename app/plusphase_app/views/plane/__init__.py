"""The plane of two inputs, with a network's decision regions."""
