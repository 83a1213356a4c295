"""From features to image scores, user scores and verdicts."""
