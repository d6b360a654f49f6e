"""Fits the `stream` model."""
