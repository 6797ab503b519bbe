"""Analyses of a network's activity, as plain data."""
