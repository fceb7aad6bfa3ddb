from contextlib import contextmanager

import pytest

from graphchef.errors import GraphChefError


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def refused():
    """Like `pytest.raises`, for a one-line GraphChefError."""

    @contextmanager
    def check(pattern):
        with pytest.raises(GraphChefError, match=pattern) as caught:
            yield
        assert "\n" not in str(caught.value)

    return check
