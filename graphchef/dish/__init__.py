"""The dish GNN, whose nodes are each in one of a few states, and its training."""
