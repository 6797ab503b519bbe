"""The docked panes, and the views that they hold."""
