"""The files of PDP++, emergent and Go emergent."""
