"""One unit's input and weights: as vectors, as a sum, and through its output function."""
