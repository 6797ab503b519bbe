"""Views of one projection's weights."""
