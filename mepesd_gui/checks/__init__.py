"""Exact checks, one module for each tool or kind of trace."""
