"""Experiments: named sweeps over stages, with a tidy table and the means for a figure."""
