"""Statistics of one image."""
