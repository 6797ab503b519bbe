"""Classic Leabra (O'Reilly and Munakata, 2000)."""
