"""Many inputs at once: listing them, and the manifest of what is done."""
