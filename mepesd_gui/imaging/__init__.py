"""From bytes to pixels and coefficients."""
