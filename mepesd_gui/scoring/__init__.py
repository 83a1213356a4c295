"""From every file's readings to p-values, statuses and verdicts. It knows no detector by name."""
