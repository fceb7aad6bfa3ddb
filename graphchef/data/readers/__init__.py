"""A reader per format. Each ends in `build_graphs`, and none runs code from a file."""
