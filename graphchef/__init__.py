"""Turn a graph dataset into a recipe."""

__version__ = "0.1.0"
