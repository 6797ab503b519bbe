"""Edits of a project. Each gives a new project that opens and runs, or raises PlusphaseError."""
