"""A layer's weight vectors among its inputs."""
