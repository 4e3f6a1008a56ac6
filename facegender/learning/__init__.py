"""Training under a protocol: folds, inner folds, and the decision made from scores."""
