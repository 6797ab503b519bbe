"""A grammar's automaton, and strings typed for the network to judge."""
