import shutil
from typing import NamedTuple

import pytest

from graphchef_cli.main import main
from planted import chains, write_tu


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys):
    def run(*arguments):
        capsys.readouterr()
        return Result(main([str(each) for each in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def refusal(command):
    """The one line that a mistake gets."""

    def run(*arguments):
        status, out, err = command(*arguments)
        errors = [line for line in err.splitlines() if line.startswith("Error: ")]
        assert (status, out, errors) == (2, "", err.splitlines()[-1:])
        return errors[0]

    return run


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return write_tu(chains(), tmp_path_factory.mktemp("data") / "chains")


@pytest.fixture(scope="session")
def cooked(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cooked") / "run"
    assert main(["cook", str(data), "-o", str(folder), "--effort", "0.02", "--quiet"]) == 0
    return folder


@pytest.fixture
def run(cooked, tmp_path):
    """A copy of the cooked run, to change."""
    return shutil.copytree(cooked, tmp_path / "run")
