"""perf.data from arm64, read on any host. tests/programs/arm64/frames.c says how the files were made."""
import re

from harness import ROOT, cairn, folded

DATA = ROOT / "tests" / "data" / "arm64"
MAIN = "frames;_start;main;"


def stacks(name):
    return folded(DATA / name, "--debug-dir", DATA, "--weight", "samples")


def test_every_kind_of_frame_is_unwound_from_a_copy_of_the_stack():
    assert set(stacks("dwarf.perf.data")) == {MAIN + path for path in [
        "signed_frame;leaf", "in_prologue", "in_prologue;pushes", "scalable_frame;use_vector;leaf",
        "in_signal;system_call;restorer;handler;leaf", "through_veneer", "through_veneer;__far_away_veneer",
        "through_veneer;far_away", "without_tables;leaf"]}


def test_the_link_register_gives_the_caller_that_frame_pointers_skip():
    found = stacks("pointers.perf.data")
    assert found[MAIN + "signed_frame;leaf"] == 10 and MAIN + "leaf" not in found
    assert MAIN + "through_veneer;far_away" in found


def test_instructions_are_listed_with_their_costs():
    listing = cairn("annotate", "leaf", DATA / "dwarf.perf.data", "--asm", "--debug-dir", DATA).stdout
    assert re.search(r"%.*\b(subs|b\.ne)\b", listing), listing
