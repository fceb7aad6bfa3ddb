"""Molecules as graphs. RDKit is imported only when one is parsed."""
