"""Backpropagation (Rumelhart, Hinton and Williams, 1986)."""
