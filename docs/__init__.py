"""The guide and the other pages, which the window shows offline."""
