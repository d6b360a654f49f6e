"""Copies a bundle's pages into parts, and publishes them."""
