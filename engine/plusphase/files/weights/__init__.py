"""Weights files: ours, emergent's and PDP++'s."""
