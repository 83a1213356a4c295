"""The torch networks, their training and their weight files."""
