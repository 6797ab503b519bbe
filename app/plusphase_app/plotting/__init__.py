"""Plots as plain data, and the widget that shows them."""
