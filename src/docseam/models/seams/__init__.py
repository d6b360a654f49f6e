"""The evidence about a seam that `general` and `stream` share."""
