"""Refinement: editing a recipe directly against the labels, trading fit against size."""
