"""The control panel, made from what a project declares."""
