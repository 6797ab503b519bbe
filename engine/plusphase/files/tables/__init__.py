"""Reading and writing tables: CSV, TSV, xlsx and emergent's."""
