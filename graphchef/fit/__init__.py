"""The stages that make or shrink a recipe. Each returns a new one."""
