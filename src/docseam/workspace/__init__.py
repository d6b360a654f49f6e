"""One archive's folder: its paths, its settings, and which of its files docseam owns."""
