"""Each version of CPython that conda-forge has, against its own tracebacks."""
import pytest

from conda import conda
from python_checks import check_paths, check_quick_calls
from recording import ENGINES

BUILDS = [(f"python=3.{minor}",) for minor in range(9, 16)]
BUILDS += [("python-freethreading=3.13",), ("python-freethreading=3.14",)]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("packages", BUILDS, ids=lambda packages: packages[0])
def test_paths(packages, engine):
    print(f"exact: {check_paths(conda(*packages) / 'bin' / 'python3', engine):.2%}")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("packages", BUILDS, ids=lambda packages: packages[0])
def test_quick_calls(packages, engine):
    print(f"exact: {check_quick_calls(conda(*packages) / 'bin' / 'python3', engine):.2%}")
