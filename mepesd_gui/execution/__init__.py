"""Where work runs: worker processes and clusters."""
