"""cairn annotate, and the reports by line and file, on a recording of a program with inlined functions."""
import json
import os
import shutil

import pytest

from harness import BUILD, EXAMPLES, cairn, compile_program, rows
from known_profiles import ABC
from test_perf_agreement import perf_record
from tmux import terminal

needs_capstone = pytest.mark.skipif("CAIRN_CAPSTONE:BOOL=OFF" in (BUILD / "CMakeCache.txt").read_text(),
                                    reason="built without Capstone")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotate") / "build"
    folder.mkdir()
    program = compile_program(folder / "shares", shutil.copy(EXAMPLES / "shares.c", folder))
    data = perf_record(folder.parent / "perf.data", ["--call-graph", "dwarf"], program, 1500)
    cairn("convert", data, "--to", "cairn", "-o", folder / "profile.cairn")
    return folder, folder.rename(folder.with_name("original"))


@pytest.fixture
def folder(original):
    """The source, the program and the profile where they were made, for each test to change."""
    place, kept = original
    shutil.copytree(kept, place)
    yield place
    shutil.rmtree(place)


def annotate(folder, *arguments):
    result = cairn("annotate", "--format", "json", *arguments, cwd=folder)
    return {**json.loads(result.stdout), "notes": result.stderr}


def costly(annotation):
    return {row["text"].strip(): row["total"] for row in annotation["rows"] if row["total"]}


def test_each_line_has_its_self_and_total(folder):
    functions = rows(cwd=folder)
    annotation = annotate(folder, "main")
    assert costly(annotation)["x = a(x);"] == functions["a"]["total"] and not annotation["notes"]
    assert annotation["rows"][0]["text"] == "int main(int argc, char **argv)"
    assert sum(row["self"] for row in annotate(folder, "c")["rows"]) == functions["c"]["self"] > 0


def test_an_inlined_function_has_its_own_lines(folder):
    assert costly(annotate(folder, "b")) == {"return d(c(x)) + 1;": rows(cwd=folder)["b"]["total"]}
    text = cairn("annotate", "b", "--context", 1, cwd=folder).stdout
    assert "INLINE unsigned long b(" in text and "%    24      return d(c(x)) + 1;\n" in text
    assert "f(x)" not in text
    assert [row["line"] for row in annotate(folder, "b", "--context", 0)["rows"]] == [22, 24]


def test_reports_by_line_and_file(folder):
    functions, source = rows(cwd=folder), str(folder / "shares.c")
    line = rows("--by", "line", cwd=folder)[f"{source}:24"]
    assert (line["function"], line["line"], line["total"]) == ("b", 24, functions["b"]["total"])
    assert rows("--by", "file", cwd=folder)[source]["total"] == functions["main"]["total"]


@needs_capstone
def test_assembly_stands_below_its_source_and_names_what_it_calls(folder):
    functions, annotation = rows(cwd=folder), annotate(folder, "b", "--asm")
    assert annotation["rows"][0]["text"].strip() == "return d(c(x)) + 1;"
    calls = {text.split()[-1]: total for text, total in costly(annotation).items() if text.startswith("call")}
    assert calls.keys() == {"<c>", "<d>"} and calls["<d>"] >= functions["d"]["total"] > 0
    assert sum(row["self"] for row in annotate(folder, "c", "--asm")["rows"]) == functions["c"]["self"]
    assert "inlined in a at 0x" in cairn("annotate", "b", "--asm", cwd=folder).stdout


@needs_capstone
def test_a_rebuilt_program_is_not_disassembled(folder):
    compile_program(folder / "shares", folder / "shares.c", "-O0")
    assert "has been rebuilt" in cairn("annotate", "c", "--asm", cwd=folder, status=1).stderr


def test_a_missing_source_is_noted_and_can_be_pointed_to(folder, tmp_path):
    shutil.move(folder / "shares.c", tmp_path)
    annotation = annotate(folder, "b")
    assert "shares.c is missing" in annotation["notes"]
    assert [(row["line"], row["text"]) for row in annotation["rows"]] == [(24, "")]
    for options in ["--source-map", f"{folder}={tmp_path}"], ["--source-dir", tmp_path]:
        assert list(costly(annotate(folder, "b", *options))) == ["return d(c(x)) + 1;"]
    cairn("annotate", "b", "--source-map", "nowhere", cwd=folder, status=2)


def test_a_changed_source_is_noted(folder):
    source, built = folder / "shares.c", (folder / "shares").stat().st_mtime
    os.utime(source, (built + 9, built + 9))
    assert "has changed since shares was built" in annotate(folder, "b")["notes"]
    source.write_text("short\n")
    os.utime(source, (built - 9, built - 9))
    assert "ends before lines that the profile has" in annotate(folder, "b")["notes"]


def test_a_source_that_was_edited_and_rebuilt_is_noted(folder):
    source = folder / "shares.c"
    source.write_text("\n\n\n" + source.read_text())
    compile_program(folder / "shares", source)
    assert "has changed since the recording, and shares has been rebuilt" in annotate(folder, "b")["notes"]
    assert "shares has been rebuilt" in cairn("view", "--embed-source", "-o", "-", cwd=folder).stdout
    (folder / "shares").unlink()
    assert "shares.c has changed since the recording, so" in annotate(folder, "b")["notes"]


def test_source_stays_text_whatever_its_bytes(folder):
    (folder / "shares.c").write_bytes(b"\xef\xbb\xbf" + b"a\tb \x1b[2J\xff\r\n" * 50)
    assert {row["text"] for row in annotate(folder, "b", "--context", 50)["rows"]} == {"a   b \\x1b[2J\\xff"}


def test_a_profile_without_lines_says_so():
    assert "no lines for this function" in cairn("annotate", "c", "-", input=ABC).stderr
    assert "no addresses" in cairn("annotate", "c", "-", "--asm", input=ABC, status=1).stderr


@needs_capstone
def test_the_terminal_browser_shows_source_and_assembly(folder):
    with terminal("top", folder / "profile.cairn") as session:
        session.wait_for("Functions by self")
        session.press("/", "^b$", "Enter", "s")
        session.wait_for("Source of b", "% 24 return d(c(x)) + 1;")
        session.press("a")
        session.wait_for("inlined in a", "<d>")
        session.quit()
