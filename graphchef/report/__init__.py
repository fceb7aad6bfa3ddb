"""Recipes as documents and drawings."""
