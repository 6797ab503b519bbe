"""Views that test the weights on show, and draw what they find."""
