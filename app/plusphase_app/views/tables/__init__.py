"""The views that are tables: events, predictions, a quiz and logs."""
