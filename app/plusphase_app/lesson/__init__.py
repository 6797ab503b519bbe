"""Lessons: their text and mathematics, links that work the window, and answers."""
