"""A file is never taken for another format."""
import bz2
import shutil

import pytest

from harness import CAIRN, ROOT, cairn, corpus, folded, run, tool

STACKS = "main;parse 12\nmain;emit 3\n"


def refusal(path):
    result = cairn("report", path, status=1)
    assert result.stdout == "" and str(path) in result.stderr
    return result.stderr


@pytest.mark.parametrize("content, words", [
    (b"v 10400 3\nX ./app\nI 1000 3d8\n+ 1\n", "heaptrack_print -f"),
    (b"FLR\0\0\2\0\1" + bytes(60), "Java Flight Recorder"),
    (b'<?xml version="1.0"?>\n<trace-query-result>\n', "Instruments"),
    (b"\x7fELF\2\1\1" + bytes(9) + b"\4\0" + bytes(46), "core dump"),
    (bz2.compress(STACKS.encode()), "bzcat"),
    (b"MOJ\3\1austin\0", "mojo2austin"),
    (b'{"version":1.2,"mode":"cpu","samples":3,"missed_samples":0,"frames":{}}', "stackprof --stackcollapse"),
    (b"Tracing blocked time (us) by kernel stack\n\n    target:  a\n    f\n    waker:  b\n        4\n", "with -f"),
    (b"*version\n3\nclock=dual\n", "Android"),
])
def test_known_files_are_refused_by_name(tmp_path, content, words):
    (tmp_path / "file").write_bytes(content)
    assert words in refusal(tmp_path / "file")


@pytest.mark.parametrize("kind, words", [("tar", "tar -xf"), ("gztar", "tar -xf"), ("zip", "unzip")])
def test_archives_of_profiles_are_refused(tmp_path, kind, words):
    assert words in refusal(shutil.make_archive(tmp_path / "all", kind, ROOT / "tests" / "data"))


def test_a_haskell_profile_and_a_folder_of_instruments(tmp_path):
    assert "GHC" in refusal(corpus("unsupported/ghc-percent.prof"))
    (tmp_path / "form.template").touch()
    assert "xctrace export" in refusal(tmp_path)


@pytest.mark.parametrize("text", [
    "Filesystem 1K-blocks Used Available\n/dev/vda 26405760 12345678 14060082\ntmpfs 40123456 1000 40122456\n",
    "started the server on port 8080\nserved a request in 12\nserved a request in 7\n",
    "News\n\n2.1: fixes\n\tadd a test\n\tbe faster\n\tface the `user'\n2\n",
    "int main()\n{\n\tint a = 1; // 2\n\tf(a);\n\tg(a);\n\th(a);\n\treturn a;\n}\n",
])
def test_other_text_is_no_profile(text):
    assert "unknown format" in cairn("report", "-", input=text, status=1).stderr


def test_a_list_of_symbols_is_no_profile():
    assert "unknown format" in cairn("report", "-", input=run(tool("nm"), CAIRN).stdout, status=1).stderr


@pytest.mark.parametrize("text, line", [("My profile 2024\n" + STACKS, 1), ("Profile 2024\n" + STACKS, 1),
                                        ("# x\nRun number 7\n\n" + STACKS, 2), (STACKS + "Total 15\n", 3),
                                        ("Run 7\nCaptured December 2024\n\n" + STACKS, 1),
                                        ("Profile of nginx; run 2024\n" + STACKS, 1)])
def test_titles_and_sums_are_not_stacks(text, line):
    result = cairn("convert", "-", "--to", "folded", input=text)
    assert result.stdout == "main;emit 3\nmain;parse 12\n" and f"at line {line}" in result.stderr


@pytest.mark.parametrize("text", ["Web Content 2024\nWeb Content;main 3\n", "idle 2024\nmain;f 3\n",
                                  "f(int, int) 4\nmain;f 3\n", "main;f 3\ntotal 4\n"])
def test_but_stacks_of_one_frame_are(text):
    result = cairn("convert", "-", "--to", "folded", "--full-names", input=text)
    assert (result.stdout, result.stderr) == (text, "")


def test_a_footer_that_could_be_a_stack_is_named():
    assert "input:3: this line was read as a stack" in cairn("report", "-", input=STACKS + "Made in 2024\n").stderr


def test_a_title_does_not_hide_the_second_column():
    assert folded("-", input="My profile 2024\na;b 1 2\na;c 3 4\n") == {"a;b": 2, "a;c": 4}


def test_commas_in_counts():
    assert folded("-", input="a;b 1,5\na;c 0,125\na;d 2\n") == {"a;b": 1.5, "a;c": 0.125, "a;d": 2}
    for count in "1,500", "1.234,5", "1,234,567":
        assert f":2: the count {count} has a comma" in cairn("report", "-", input=f"a;b 1\na;c {count}\n",
                                                             status=1).stderr
