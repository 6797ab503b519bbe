"""Widgets and dialogs that any part of the app may use."""
