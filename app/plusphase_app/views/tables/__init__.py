"""Tables that stay fast at any length, and what the views put in them."""
