"""The long-term versions of Node.js, in each tier, against their own stack traces."""
import pytest

from conda import conda
from node_checks import TIERS, check_collected_functions, check_paths

VERSIONS = [18, 22, 24, 26]


def node(version):
    return conda(f"nodejs={version}") / "bin" / "node"


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("version", VERSIONS)
def test_paths(version, tier):
    print(f"exact: {check_paths(node(version), 'bpf', TIERS[tier]):.2%}")


@pytest.mark.parametrize("version", VERSIONS)
def test_without_privileges(version):
    print(f"exact: {check_paths(node(version), 'perf', []):.2%}")


@pytest.mark.parametrize("tier", ["interpreted", "baseline"])
@pytest.mark.parametrize("version", VERSIONS)
def test_collected_functions(version, tier):
    check_collected_functions(node(version), TIERS[tier])
