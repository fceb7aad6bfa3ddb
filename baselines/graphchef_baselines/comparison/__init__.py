"""Comparing explainers on the same instances, with one scorer."""
