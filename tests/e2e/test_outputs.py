"""What Cairn writes harms nothing: not its inputs, not another recording, not a terminal."""
import os
import shutil
import stat
import subprocess

import pytest

from harness import CAIRN, cairn, folded, info, run
from recording import Recording, environment, need_engine

STACKS = "a;b 2\na;c 1\n"


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small").write_text(STACKS)
    (tmp_path / "soft").symlink_to("small")
    os.link(tmp_path / "small", tmp_path / "hard")
    return tmp_path / "small"


@pytest.mark.parametrize("words", [
    "flame small -o ./small", "report small -o soft", "view soft -o small", "info hard -o small",
    "convert small --to folded -o small", "diff soft hard -o small", "annotate b small -o hard",
    "flame - -o small < small", "report small >> small", "convert small --to cairn -o /dev/stdout >> small",
])
def test_no_output_replaces_an_input(small, words):
    result = run("sh", "-c", f'"$0" {words}', CAIRN, cwd=small.parent, status=2)
    assert "is one of the inputs" in result.stderr
    assert {path.name: path.read_text() for path in small.parent.iterdir()} == dict.fromkeys(
        ["small", "soft", "hard"], STACKS)


def test_nor_a_file_that_is_named_but_not_needed(small, tmp_path):
    symbols = tmp_path / "kallsyms"
    symbols.write_text("ffffffff81000000 T _text\n")
    assert "one of the inputs" in cairn("report", small, "--kallsyms", symbols, "-o", symbols, status=2).stderr


def test_nor_a_source_file(tmp_path):
    source = tmp_path / "main.c"
    source.write_text("int main;\n")
    (tmp_path / "profile").write_text(f"events: Ir\nfl={source}\nfn=main\n1 10\n")
    assert "one of the inputs" in cairn("annotate", "main", tmp_path / "profile", "-o", source, status=2).stderr
    assert source.read_text() == "int main;\n"


def test_a_profile_can_be_converted_in_place(small):
    cairn("convert", small, "--to", "cairn", "-o", small)
    assert folded(small) == {"a;b": 2, "a;c": 1} and small.read_bytes() != STACKS.encode()


def test_a_private_file_stays_private_while_it_is_replaced(tmp_path):
    private = tmp_path / "private"
    private.touch(0o600)
    os.mkfifo(tmp_path / "input")
    with subprocess.Popen([CAIRN, "report", tmp_path / "input", "-o", private], umask=0):
        with open(tmp_path / "input", "w") as feed:  # the output is opened first
            modes = [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("private*")]
            feed.write(STACKS)
    assert modes == [0o600, 0o600] and stat.S_IMODE(private.stat().st_mode) == 0o600


@pytest.mark.parametrize("option", ["--focus", "--ignore", "--hide", "--function"])
def test_a_pattern_past_the_match_limit_is_an_error(option):
    result = cairn("report", "-", option, "(*LIMIT_MATCH=1000)^(a+)+$", input="a" * 40 + "! 1\n", status=2)
    assert "match limit" in result.stderr and result.stdout == ""


@pytest.mark.parametrize("control", "\u061c\u200e\u200f\u202a\u202e\u2066\u2069")
def test_bidirectional_controls_are_escaped(control):
    escaped = "".join(f"\\x{byte:02x}" for byte in control.encode())
    assert folded("-", input=f"a{control}b;שלום 1\n") == {f"a{escaped}b;שלום": 1}


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_a_command_does_not_print_into_the_profile(output):
    need_engine("perf")
    result = cairn("record", "-o", output, "--", "echo", "from the command", text=False, env=environment())
    assert b"from the command\n" in result.stderr and b"from the command\n" not in result.stdout
    assert "echo" in info("-", input=result.stdout, text=False)["command"]


def test_a_second_recorder_on_one_path_is_refused():
    first = Recording("--", "cat", engine="perf", stdin=subprocess.PIPE).wait_for("recording with")
    second = cairn("record", "-o", "./profile.cairn", "--", "echo", "ran", cwd=first.profile.parent, status=1)
    assert "another 'cairn record'" in second.stderr and second.stdout == ""
    assert info(first.finish())["command"] == "cat"


def test_the_status_comes_through_when_nobody_reads_the_messages(tmp_path):
    need_engine("perf")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed:
        assert subprocess.call([CAIRN, "record", "--", "sh", "-c", "exit 7"], stdout=closed, stderr=closed,
                               cwd=tmp_path, env=environment()) == 7
    assert "exit 7" in info(tmp_path / "profile.cairn")["command"]


def test_a_recording_does_not_replace_its_program(tmp_path):
    program = shutil.copy("/bin/true", tmp_path)
    assert "part of the command" in cairn("record", "-o", "true", "--", program, cwd=tmp_path, status=2).stderr
    run(program)
