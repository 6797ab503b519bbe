"""Tables, logs and weights on disk. Nothing here opens a project."""
