"""The main window and its parts, apart from the views."""
