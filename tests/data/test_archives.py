import gzip
import os
import zipfile

import numpy as np
import pytest

from graphchef.data.loading import load
from graphchef.data.readers import archives
from graphchef.data.readers.archives import open_limited


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES", 10_000)


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("a.csv", gzip.compress(b"one,two")),
        ("a.csv.gz", b"one,two"),
        ("a.gz", gzip.compress(b"one,") + gzip.compress(b"two")),
    ],
)
def test_gzip_is_known_by_its_content(tmp_path, name, stored):
    (tmp_path / name).write_bytes(stored)
    with open_limited(tmp_path / name) as file:
        assert file.read(3) == b"one"
        file.seek(0)
        assert file.read() == b"one,two"


@pytest.mark.parametrize("pack", [gzip.compress, bytes])
def test_the_limit_is_on_the_unpacked_size(tmp_path, small_limit, refused, pack):
    (tmp_path / "fits").write_bytes(pack(bytes(10_000)))
    (tmp_path / "over").write_bytes(pack(bytes(10_001)))
    with open_limited(tmp_path / "fits") as file:
        assert len(file.read()) == 10_000
    with refused("over holds more than .* when unpacked"):
        open_limited(tmp_path / "over")


def test_filler_is_refused_long_before_the_limit_but_data_is_not(tmp_path, monkeypatch, refused):
    monkeypatch.setattr(archives, "ALWAYS_UNPACKED", 1 << 20)
    (tmp_path / "filler").write_bytes(gzip.compress(bytes(8 << 20)) * 8)
    (tmp_path / "data").write_bytes(gzip.compress(np.arange(300_000).tobytes(), 1))
    with refused("over 500 times its size"):
        open_limited(tmp_path / "filler")
    with open_limited(tmp_path / "data") as file:
        assert len(file.read()) == 2_400_000


def test_a_cut_gzip_file_and_a_pipe_are_refused_on_opening(tmp_path, refused):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"0123456789" * 100)[:-6])
    with refused("cut short or damaged"):
        open_limited(tmp_path / "cut.gz")
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
        with refused("Save the data in a file"):
            open_limited(tmp_path / "pipe")


def test_zips_have_the_same_limit(tmp_path, small_limit, refused, toy_texts):
    with zipfile.ZipFile(tmp_path / "TOY.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for part, text in toy_texts.items():
            archive.writestr(f"TOY_{part}.txt", text + "\n" * 2_000)
    np.savez_compressed(tmp_path / "wide.npz", edge_index=[[0], [1]], x=np.zeros((2, 1_000)))
    for name in ("TOY.zip", "wide.npz"):
        assert (tmp_path / name).stat().st_size < 10_000
        with refused(f"{name} holds more than"):
            load(tmp_path / name)
