"""The inbox, the review queue and delivery."""
