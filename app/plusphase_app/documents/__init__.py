"""The open project as a document: New, Save, following its files, autosave and recovery."""
