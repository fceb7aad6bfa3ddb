"""Datasets: the `Graphs` type, its readers and generators, encodings and splits."""
