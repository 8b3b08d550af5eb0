"""The browser tests of the viewer and the flame graph, in Firefox."""
import os
import subprocess

from harness import ROOT


def test_the_browser_tests_pass_in_firefox():
    result = subprocess.run(["npm", "--prefix", ROOT / "viewer", "run", "test:firefox"], text=True,
                            env={**os.environ, "CI": "true"}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == 0, result.stdout
