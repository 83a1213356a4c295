"""The trace model: adaptive methods and nsF5 in JPEGs of any source."""
