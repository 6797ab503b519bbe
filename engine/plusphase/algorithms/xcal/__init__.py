"""Modern Leabra (O'Reilly, Munakata, Frank, Hazy and others, 2012), as in Go emergent."""
