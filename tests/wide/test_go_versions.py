"""Stripped programs from the versions of Go that Debian does not have."""
import pytest

from conda import conda
from harness import PROGRAMS, folded, run
from recording import environment, record


@pytest.mark.parametrize("version", ["1.22", "1.26"])
@pytest.mark.parametrize("mode, linking", [("exe", ""), ("pie", ""), ("pie", "-linkmode=external"),
                                           ("pie", "-linkmode=external -extldflags=-fuse-ld=lld")])
def test_stripped_go(tmp_path, tmp_path_factory, version, mode, linking):
    cache = tmp_path_factory.getbasetemp() / "go-cache"
    run(conda(f"go-nocgo={version}") / "bin" / "go", "build", f"-buildmode={mode}", f"-ldflags=-s -w {linking}",
        "-o", tmp_path / "spin", PROGRAMS / "spin.go", timeout=600,
        env=environment(GOCACHE=str(cache), GOTOOLCHAIN="local", CGO_ENABLED="1", CC="gcc"))
    assert "spin;runtime.goexit;runtime.main;main.main;main.outer;main.inner" in folded(record(tmp_path / "spin"))
