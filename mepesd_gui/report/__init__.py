"""Results as plain data, then as PDF, CSV and JSON."""
