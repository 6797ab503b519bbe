"""The learning algorithms, one module or folder each."""
