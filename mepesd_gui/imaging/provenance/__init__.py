"""Where a JPEG came from, as far as its tables and structure tell."""
