"""The `graphchef` command: parse, call the library, print."""
