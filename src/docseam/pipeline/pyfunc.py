"""Stored MLflow models name their loader's module, and those that carry no copy of docseam name this one."""

from docseam.registry.pyfunc import SplitterModel

_load_pyfunc = SplitterModel
