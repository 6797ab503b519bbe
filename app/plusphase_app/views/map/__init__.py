"""A self-organising map among its inputs."""
