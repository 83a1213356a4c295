"""Plain data, errors, progress and cancellation, shared by every layer."""
