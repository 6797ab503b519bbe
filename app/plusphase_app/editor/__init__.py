"""Building a model in the window, and keeping it: New, Save and recovery."""
