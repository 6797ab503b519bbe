"""The shipped projects: one folder of data each."""
