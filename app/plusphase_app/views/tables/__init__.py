"""The views that are tables: events, logs and runs."""
