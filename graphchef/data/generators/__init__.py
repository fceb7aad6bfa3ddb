"""Synthetic datasets with ground truth. Each generator takes a seed and sizes, all as keywords."""
