"""The contract that all commands share: exit statuses, messages, outputs, help, manuals and completion."""
import gzip
import os
import re
import resource

import pytest

from harness import CAIRN, SANITIZED, cairn, folded, run, tool

COMMANDS = ["record", "report", "flame", "view", "top", "diff", "annotate", "script", "convert",
            "push", "info", "list", "doctor"]


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.folded").write_text("a;b 2\na;c 1\n")
    return tmp_path / "small.folded"


@pytest.fixture(scope="module")
def share(tmp_path_factory):
    folder = tmp_path_factory.mktemp("share")
    cairn("generate", folder)
    return folder


def test_version_and_overview():
    assert re.fullmatch(r"cairn \d+\.\d+\.\d+\n", cairn("--version").stdout)
    assert re.findall(r"^  (\w+)  ", cairn("--help").stdout, re.M) == COMMANDS


@pytest.mark.parametrize("words, message", [
    ([], "a command is needed"),
    (["frob"], "unknown command 'frob'"),
    (["report", "--frob"], "unknown option '--frob'"),
    (["report", "--per-th"], "did you mean '--per-thread'"),
    (["report", "--sort"], "'--sort' needs a value"),
    (["report", "--max-depth", "0"], "above 0"),
    (["info", "--format", "xml"], "takes text|json"),
    (["convert", "--to", "xml"], "the formats are"),
])
def test_wrong_usage_exits_with_2(words, message):
    result = cairn(*words, status=2)
    assert message in result.stderr and not result.stdout


@pytest.mark.parametrize("content, message", [
    (b"", "the file is empty"),
    (b"\r\n\n", "the file is empty"),
    (b"Dear diary,\nnothing was slow today.\n", "unknown format"),
    (b"\x7fELF\x02\x01\x01" + bytes(99), "a program, not a profile"),
    ("a;b 1\r\n".encode("utf-16"), "iconv -f UTF-16"),
    (b"\x1f\x8b" + b"x" * 40, "damaged gzip data"),
])
def test_bad_input_names_the_file_and_the_cause(tmp_path, content, message):
    (tmp_path / "bad").write_bytes(content)
    complaint = cairn("report", tmp_path / "bad", status=1).stderr
    assert message in complaint and str(tmp_path / "bad") in complaint


def test_without_a_profile_it_says_how_to_make_one(tmp_path):
    assert "cairn record" in cairn("report", cwd=tmp_path, status=1).stderr


def test_compressed_inputs_and_standard_input_merge(small, tmp_path):
    (tmp_path / "gz").write_bytes(gzip.compress(b"a;b 10\n") + gzip.compress(b"d 5\n"))
    (tmp_path / "zst").write_bytes(run(tool("zstd"), input=b"a;c 0.5\n", text=False).stdout)
    merged = folded(small, tmp_path / "gz", tmp_path / "zst", "-", input="a;b 100\n")
    assert merged == {"a;b": 112, "a;c": 1.5, "d": 5}


def test_a_report_says_that_it_merges_several_files(small):
    assert cairn("report", small, small, small).stdout.startswith(f"{small} and 2 more: 9 samples\n")


def test_a_failure_leaves_the_old_output(small, tmp_path):
    (tmp_path / "out").write_text("good")
    cairn("convert", small, tmp_path / "absent", "--to", "folded", "-o", tmp_path / "out", status=1)
    assert (tmp_path / "out").read_text() == "good"
    assert sorted(os.listdir(tmp_path)) == ["out", "small.folded"]


def test_a_planted_link_is_replaced_and_not_followed(small, tmp_path):
    (tmp_path / "precious").write_text("keep")
    (tmp_path / "out").symlink_to(tmp_path / "precious")
    cairn("convert", small, "--to", "folded", "-o", tmp_path / "out")
    assert (tmp_path / "precious").read_text() == "keep" and (tmp_path / "out").read_text() == small.read_text()


def test_a_full_disk_is_a_failure(small):
    assert "No space left" in cairn("convert", small, "--to", "folded", "-o", "/dev/full", status=1).stderr


def capped():
    if not SANITIZED:  # the sanitizers reserve terabytes of addresses
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


PAST_THE_LIMITS = {
    "line": lambda: b"a 1\n" + b"a;" * (129 << 20) + b"b 1\n",
    "name": lambda: b"a 1\n" + b"n" * (2 << 20) + b" 1\n",
    "depth": lambda: b"a 1\n" + b"a;" * 4_000_001 + b"b 1\n",
    "nesting": lambda: b'{"traceEvents": [{"ph": "X", "args": ' + b"[" * 200_000,
}


@pytest.mark.parametrize("limit", PAST_THE_LIMITS)
def test_input_past_a_limit_is_refused(tmp_path, limit):
    (tmp_path / "big").write_bytes(run(tool("zstd"), "-1", input=PAST_THE_LIMITS[limit](), text=False).stdout)
    assert "limit" in cairn("info", tmp_path / "big", status=1, preexec_fn=capped).stderr


def test_a_compression_bomb_is_refused(tmp_path):
    start, comment = (run(tool("zstd"), input=text, text=False).stdout
                      for text in (b"a;b 1\n", b"#" * (16 << 20) + b"\n"))
    (tmp_path / "bomb").write_bytes(start + comment * 8000)
    assert "expands more than" in cairn("info", tmp_path / "bomb", status=1, preexec_fn=capped).stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_manual_and_completion_have_every_option_of_the_help(command, share):
    usage = cairn(command, "--help").stdout
    assert f"Examples:\n  cairn {command}" in usage or f"Examples:\n  sudo cairn {command}" in usage
    options = set(re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", usage, re.M))
    page = run(tool("man"), "--warnings", "-l", share / f"cairn-{command}.1", env={**os.environ, "LC_ALL": "C.UTF-8"})
    assert options <= set(re.findall(r"--[\w-]+", page.stdout)) and not page.stderr
    script = f'. {share}/cairn.bash; COMP_WORDS=(cairn {command} -) COMP_CWORD=2; _cairn cairn - {command}'
    assert set(run("bash", "-c", script + '; echo "${COMPREPLY[@]}"').stdout.split()) == options | {"--help"}


def test_fish_and_zsh_take_their_completion(share):
    offered = run(tool("fish"), "--no-config", "-c", f"source {share}/cairn.fish; complete -C 'cairn report --sort '",
                  env={**os.environ, "HOME": str(share), "PATH": f"{CAIRN.parent}:/usr/bin:/bin"})
    assert {"self", "total", "calls"} <= set(offered.stdout.split())
    script = f"_arguments() {{ print -l -- $@ }}; f() {{ . {share}/_cairn }}; words=(cairn report) CURRENT=3; f"
    assert re.search(r"^--sort\[.*\]:choice:\(self total calls", run(tool("zsh"), "-fc", script).stdout, re.M)
