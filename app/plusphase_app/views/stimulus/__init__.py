"""A light on an input sheet, and the cells' answers to it."""
