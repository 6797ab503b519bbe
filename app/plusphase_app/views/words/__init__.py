"""Views of networks that read text."""
