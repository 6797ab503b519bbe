"""Experiments in the window: running one, and its figure."""
