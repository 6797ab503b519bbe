"""The Build view, in which a model's network, patterns and weights are edited."""
