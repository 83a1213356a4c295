"""Statistics of photographs, which propose where the exact checks cannot decide."""
