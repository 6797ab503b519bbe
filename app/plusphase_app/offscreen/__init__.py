"""Views and figures as pictures without a window, for the command line and for Python."""
