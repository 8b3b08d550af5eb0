"""The long-term versions of HotSpot, in each tier, against their own stack traces."""
import pytest

from conda import conda
from java_checks import EXACT_LINES, TIERS, check_paths, check_unloading

VERSIONS = [21, 25]


def java(version):
    return conda(f"openjdk={version}") / "lib" / "jvm" / "bin" / "java"


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("version", VERSIONS)
def test_paths(version, tier):
    print(f"exact: {check_paths(java(version), 'bpf', TIERS[tier]):.2%}")


@pytest.mark.parametrize("version", VERSIONS)
def test_lines_without_privileges(version):
    print(f"exact: {check_paths(java(version), 'perf', EXACT_LINES):.2%}")


@pytest.mark.parametrize("version", VERSIONS)
def test_unloading(version):
    check_unloading(java(version))
