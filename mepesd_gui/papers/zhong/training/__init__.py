"""Train the estimator and each backbone of the extractor."""
