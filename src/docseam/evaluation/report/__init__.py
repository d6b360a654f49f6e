"""The training report: one page to choose a model from, and a private companion with page pictures.

Other stages add to the first through `sections.Section`.
"""
