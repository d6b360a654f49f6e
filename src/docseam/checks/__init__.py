"""Great Expectations: the suites, Data Docs and `docseam validate`."""
