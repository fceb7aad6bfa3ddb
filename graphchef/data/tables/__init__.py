"""Tables as people save them: one reader, and their columns as labels and features."""
