"""Reference models and post-hoc explainers that recipes are compared with."""
