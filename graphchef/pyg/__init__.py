"""To and from PyTorch Geometric: data, explanations, and a recipe as a torch module."""

from graphchef.pyg.data import from_pyg, to_pyg
from graphchef.pyg.explaining import GraphChefExplainer
from graphchef.pyg.module import RecipeModule

__all__ = ["GraphChefExplainer", "RecipeModule", "from_pyg", "to_pyg"]
