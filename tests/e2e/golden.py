"""Expected outputs, kept in tests/golden. UPDATE_GOLDEN=1 rewrites them; read the diff before committing."""
import os

from harness import ROOT


def assert_golden(name, text):
    path = ROOT / "tests" / "golden" / name
    if os.environ.get("UPDATE_GOLDEN") == "1":
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")
