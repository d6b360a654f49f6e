"""Labelled sources become partitioned, read and augmented documents."""
