"""One use case a module, shared by the window and the command line."""
