"""The trained detector of adaptive methods and their kin."""
