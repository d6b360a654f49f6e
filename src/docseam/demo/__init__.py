"""A synthetic mortgage archive."""
