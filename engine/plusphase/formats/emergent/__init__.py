"""Importing the projects of PDP++ and emergent."""
