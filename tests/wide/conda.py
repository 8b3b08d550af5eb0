"""Programs from conda-forge, for the versions that Debian does not have."""
import functools
import os
import re
from pathlib import Path

from harness import run, tool

# Outside the checkout, since tests run these programs as an ordinary user too.
ENVIRONMENTS = Path(os.environ.get("CAIRN_CONDA", "/var/tmp/cairn-conda"))


@functools.cache
def conda(*packages):
    """The prefix of an environment with these packages, such as "python=3.13". It is made once, and kept."""
    prefix = ENVIRONMENTS / re.sub(r"[^\w.]+", "-", "-".join(packages))
    finished = prefix / "installed"
    if not finished.exists():
        run(tool("micromamba"), "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels",
            "--channel", "conda-forge", *packages, timeout=1800)
        finished.touch()
    return prefix
