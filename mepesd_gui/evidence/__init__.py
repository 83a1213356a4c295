"""Find and read evidence wherever it lies. Nothing here writes to it."""
