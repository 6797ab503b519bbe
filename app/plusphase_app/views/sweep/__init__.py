"""Sweeps in the window: choosing a grid, running it, and its curve or heat map."""
