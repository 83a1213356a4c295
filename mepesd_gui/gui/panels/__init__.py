"""The tabs of the window. None imports another."""
