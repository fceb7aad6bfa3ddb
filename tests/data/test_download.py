import gzip
import pickle
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from torch_geometric.datasets import MoleculeNet, Planetoid, TUDataset

from graphchef.data import catalogue
from graphchef.data.loading import load
from graphchef.pyg import downloads


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A folder served on loopback in place of PyG's hosts."""
    folder = tmp_path / "served"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as http:
        for collection in (TUDataset, Planetoid):
            monkeypatch.setattr(collection, "url", f"http://127.0.0.1:{http.server_port}")
        monkeypatch.setattr(MoleculeNet, "url", f"http://127.0.0.1:{http.server_port}/{{}}")
        monkeypatch.delenv("GRAPHCHEF_DATA", raising=False)
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield folder
        http.shutdown()


def test_a_dataset_is_downloaded_once(server, write_tu):
    served = write_tu(server / "MUTAG.zip", name="MUTAG", inside="MUTAG/")
    assert load("mutag").classes == ("non-mutagen", "mutagen")
    served.unlink()
    assert catalogue.availability(catalogue.find("MUTAG")) == "on disk"
    assert len(load("MUTAG")) == 3


def test_a_table_of_molecules_is_downloaded(server, refused):
    (server / "tox21.csv.gz").write_bytes(gzip.compress(b"NR-AR,NR-AhR,smiles\n0,1,CCO\n1,,CCN\n0,0,CC=O\n"))
    assert load("Tox21", target="NR-AhR").y.tolist() == [1, None, 0]
    (server / "BBBP.csv").write_text("<html>Sign in</html>")
    with refused("cut short or damaged"):
        load("BBBP")


def test_a_large_file_needs_no_range_requests(server, tmp_path):
    (server / "large").write_bytes(bytes(12_000_000))
    downloads.download(f"{downloads.dataset_url('tu')}/large", tmp_path / "large")
    assert (tmp_path / "large").stat().st_size == 12_000_000


def test_planetoid_files_are_downloaded_together(server, refused, tmp_path):
    one_hot = np.eye(2)
    parts = {
        "y": one_hot[:1],
        "allx": one_hot,
        "ally": one_hot,
        "tx": one_hot,
        "ty": one_hot,
        "graph": {0: [3]},
    }
    for part, value in parts.items():
        (server / f"ind.cora.{part}").write_bytes(pickle.dumps(value, protocol=4))
    with refused(r"Cannot download .*ind\.cora\.test\.index"):
        load("cora")
    assert list((tmp_path / "cache").iterdir()) == []
    (server / "ind.cora.test.index").write_text("3\n2\n")
    assert load("cora").y.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("damage", [lambda whole: whole[:300], lambda whole: b"<html>Sign in</html>"])
def test_a_broken_download_leaves_nothing_and_can_be_repeated(server, write_tu, refused, tmp_path, damage):
    served = write_tu(server / "MUTAG.zip", name="MUTAG")
    whole = served.read_bytes()
    served.write_bytes(damage(whole))
    with refused("cut short or damaged. Try again"):
        load("MUTAG")
    assert list((tmp_path / "cache").iterdir()) == []
    served.write_bytes(whole)
    assert len(load("MUTAG")) == 3


def test_a_download_is_invisible_until_done_and_ctrl_c_removes_it(server, write_tu, monkeypatch, tmp_path):
    def interrupted(url, path):
        write_tu(path, name="MUTAG")
        assert catalogue.availability(catalogue.find("MUTAG")) == "download"
        raise KeyboardInterrupt

    monkeypatch.setattr(downloads, "download", interrupted)
    with pytest.raises(KeyboardInterrupt):
        load("MUTAG")
    assert list((tmp_path / "cache").iterdir()) == []


def test_a_cache_that_cannot_be_written_is_named(server, refused, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    with refused("Set GRAPHCHEF_CACHE"):
        load("MUTAG")
