"""The graph of statistics over epochs."""
