"""Post-hoc explainers. Each is a PyG `ExplainerAlgorithm`, and works on a copy of anyone's model."""

from graphchef_baselines.explainers.coge import CoGE
from graphchef_baselines.explainers.controls import DegreeExplainer, RandomExplainer
from graphchef_baselines.explainers.gnnexplainer import GNNExplainer
from graphchef_baselines.explainers.gradient import GradientExplainer
from graphchef_baselines.explainers.occlusion import OcclusionExplainer
from graphchef_baselines.explainers.pgexplainer import PGExplainer
from graphchef_baselines.explainers.pgmexplainer import PGMExplainer
from graphchef_baselines.explainers.rgexplainer import RGExplainer
from graphchef_baselines.explainers.subgraphx import SubgraphX

__all__ = [
    "CoGE",
    "DegreeExplainer",
    "GNNExplainer",
    "GradientExplainer",
    "OcclusionExplainer",
    "PGExplainer",
    "PGMExplainer",
    "RGExplainer",
    "RandomExplainer",
    "SubgraphX",
]
