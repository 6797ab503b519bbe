"""Sweeps: a grid of settings, each run with the same seeds."""
