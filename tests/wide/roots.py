"""Other Debian systems, as folders of unpacked packages."""
import hashlib
import os
import platform
from pathlib import Path

from harness import ROOT, run

ROOTS = Path(os.environ.get("CAIRN_ROOTS", "/var/tmp/cairn-roots"))


def packages(*sets):
    return run(ROOT / "scripts" / "list-packages", *sets).stdout.split()


def debian_root(architecture, suite, *names):
    """It is made once, and kept. Without a suite it is this machine's release."""
    suite = suite or platform.freedesktop_os_release()["VERSION_CODENAME"]
    root = ROOTS / f"{suite}-{architecture}-{hashlib.sha1(' '.join(names).encode()).hexdigest()[:8]}"
    run(ROOT / "scripts" / "debian-root", root, architecture, suite, *names, timeout=1800)
    return root
