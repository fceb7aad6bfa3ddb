"""The stages put together: the pipeline, run folders, cross-validation and the estimator."""
