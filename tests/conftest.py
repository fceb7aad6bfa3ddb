import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from graphchef.errors import GraphChefError

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, so ids made from them would differ between pytest's workers."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def real_data():
    """The folder of public datasets."""
    folder = os.environ.get("GRAPHCHEF_DATA")
    if not folder:
        pytest.skip("needs the public datasets: set GRAPHCHEF_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def refused():
    """Like `pytest.raises`, for a one-line GraphChefError."""

    @contextmanager
    def check(pattern):
        with pytest.raises(GraphChefError, match=pattern) as caught:
            yield
        assert "\n" not in str(caught.value)

    return check


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Unfinished jobs wait in the cache, and tests leave some."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPHCHEF_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
