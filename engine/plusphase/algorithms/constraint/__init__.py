"""Constraint satisfaction: interactive activation, Boltzmann machines and mean-field units."""
