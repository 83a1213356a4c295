"""Each way of examining one file, behind one interface and in one list."""
