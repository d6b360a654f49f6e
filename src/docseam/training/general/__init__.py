"""Makes the `general` model from public documents: `python -m docseam.training.general`."""
