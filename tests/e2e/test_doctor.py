"""`cairn doctor` tells each user what works for them, and how to fix the rest."""
import re

from harness import EXAMPLES, cairn, compile_program, run
from recording import need_engine, public_cairn, unprivileged


def verdicts(text):
    rows = re.findall(r"^  (ok|no)   (.{20})", text, re.MULTILINE)
    return {subject.strip(): verdict == "ok" for verdict, subject in rows}


def test_root_may_do_everything():
    need_engine("bpf")
    text = cairn("doctor").stdout
    assert text.startswith(cairn("--version").stdout.strip()) and "cpu-clock" in text
    assert all(verdicts(text)[subject] for subject in ("engine bpf", "engine perf", "--off-cpu"))


def test_an_ordinary_user_is_told_the_commands():
    need_engine("perf")
    text = run(public_cairn(), "doctor", **unprivileged()).stdout
    assert verdicts(text)["engine perf"] and not verdicts(text)["engine bpf"]
    assert re.search(rf"sudo setcap \S+ {public_cairn()}\n", text)


def test_binaries(tmp_path):
    whole = compile_program(tmp_path / "whole", EXAMPLES / "deep.c")
    stripped = compile_program(tmp_path / "stripped", EXAMPLES / "shares.c", "-s")
    found = [verdicts(cairn("doctor", path).stdout) for path in (whole, stripped)]
    assert [each["unwind tables"] for each in found] == [True, True]
    assert [each["symbols"] for each in found] == [True, False]
    assert [each["inline information"] for each in found] == [True, False]
    assert "deep.c" in cairn("doctor", EXAMPLES / "deep.c", status=1).stderr
