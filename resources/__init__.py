"""The icon and the report template."""
