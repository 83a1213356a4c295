"""The case file. No other layer writes SQL."""
