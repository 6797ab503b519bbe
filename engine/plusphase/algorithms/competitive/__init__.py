"""Competitive learning and Kohonen's self-organising map."""
