"""The estimator, the extractor, and the backbones that can take the extractor's place."""
