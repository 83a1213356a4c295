"""The `mepesd` command."""
