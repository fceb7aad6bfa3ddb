"""Where PyG keeps its public datasets, and fetching a file from there."""

from __future__ import annotations

from pathlib import Path


def dataset_url(host: str) -> str:
    """Where PyG gets the datasets of the collection "tu", "planetoid" or "moleculenet"."""
    from torch_geometric.datasets import MoleculeNet, Planetoid, TUDataset

    collection = {"tu": TUDataset, "planetoid": Planetoid, "moleculenet": MoleculeNet}[host]
    return str(collection.url).removesuffix("/{}")


def download(url: str, path: Path) -> None:
    """One streamed request. PyG's `download_url` checks no certificate, and `fs.cp` needs range requests."""
    from torch_geometric.io import fs

    fs.get_fs(url).get_file(url, str(path))
