"""Measures docseam beside its peers, on the user's own machine and files."""
