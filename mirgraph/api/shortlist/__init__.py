"""What to order and test next."""
