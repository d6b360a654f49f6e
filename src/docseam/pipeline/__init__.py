"""The Prefect flow, the DVC graph and its stages."""
