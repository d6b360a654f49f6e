"""Stored MLflow models name their loader's module, and those of model format 1 name this one."""

from docseam.registry.pyfunc import _load_pyfunc

__all__ = ["_load_pyfunc"]
