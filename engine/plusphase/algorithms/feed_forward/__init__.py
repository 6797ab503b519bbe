"""What backpropagation and the single-layer rules share: the forward pass and the update."""
