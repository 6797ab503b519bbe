"""Project files: opening, saving, importing, and making one from a table."""
