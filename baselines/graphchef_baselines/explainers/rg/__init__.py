"""The parts of RG-Explainer."""
