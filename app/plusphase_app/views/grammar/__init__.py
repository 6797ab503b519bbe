"""Views of a grammar: its automaton, typed strings, and the fragments of a Markov model."""
