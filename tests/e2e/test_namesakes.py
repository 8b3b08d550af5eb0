"""Different functions stay apart although they share a name, and are named together if they share their code."""
import json
import shutil

import pytest

from harness import PROGRAMS, cairn, compile_program, folded, rows, run, tool
from recording import record
from symbolizing import build_chain, code_symbols, names, symbolize

NAMES = PROGRAMS / "names"
STATICS = [NAMES / "statics_first.c", NAMES / "statics_second.c"]
FIRST, SECOND = "process (statics_first.c:6)", "process (statics_second.c:6)"
LAMBDA = "main::{lambda}::operator()"


@pytest.fixture(scope="module")
def statics(tmp_path_factory):
    return record(compile_program(tmp_path_factory.mktemp("statics") / "statics", *STATICS))


def starting_with(table, prefix):
    return sorted(name for name in table if name.startswith(prefix))


def test_static_functions_stay_apart_and_a_header_is_one(statics):
    table = rows(statics)
    assert starting_with(table, "process (") == [FIRST, SECOND] and "process" not in table
    assert table[FIRST]["total"] > table[SECOND]["total"] > 0
    assert starting_with(table, "shared_helper") == ["shared_helper"]


@pytest.mark.parametrize("target", ["cairn", "folded", "pprof", "otlp", "callgrind", "speedscope"])
def test_exports_keep_them_apart(statics, tmp_path, target):
    cairn("convert", statics, "--to", target, "-o", tmp_path / "exported")
    before, after = rows(statics), rows(tmp_path / "exported")
    assert [after[name]["total"] for name in (FIRST, SECOND)] == [before[name]["total"] for name in (FIRST, SECOND)]


def test_a_pattern_sees_the_name_and_not_the_place(statics):
    def frames(*options):
        return {frame for stack in folded(statics, *options) for frame in stack.split(";")}

    assert {FIRST, SECOND} <= frames("--focus", "^process$") & frames("--hide", "statics_first")
    assert frames("--focus", SECOND) & {FIRST, SECOND} == {SECOND}


def test_without_debug_information_the_symbol_table_names_the_files(tmp_path):
    table = rows(record(compile_program(tmp_path / "statics", *STATICS, "-g0")))
    assert starting_with(table, "process (") == ["process (statics_first.c)", "process (statics_second.c)"]


def record_lambdas(folder, lines_above, *arguments):
    folder.mkdir()
    shutil.copy(NAMES / "burn.h", folder)
    (folder / "lambdas.cpp").write_text("\n" * lines_above + (NAMES / "lambdas.cpp").read_text())
    return record(compile_program(folder / "lambdas", folder / "lambdas.cpp", compiler="g++"), *arguments)


@pytest.fixture(scope="module")
def lambdas(tmp_path_factory):
    return record_lambdas(tmp_path_factory.mktemp("lambdas") / "before", 0)


def test_lambdas_stay_apart_and_overloads_together(lambdas):
    table = rows(lambdas)
    assert starting_with(table, LAMBDA) == [f"{LAMBDA} (lambdas.cpp:{line})" for line in (22, 23, 24)]
    assert starting_with(table, "overloaded") == ["overloaded"]


@pytest.mark.parametrize("arguments", [[], ["without the first"]])
def test_diff_matches_lambdas_that_moved_onto_each_other_s_lines(lambdas, tmp_path, arguments):
    after = record_lambdas(tmp_path / "after", 1, *arguments)
    changes = json.loads(cairn("diff", lambdas, after, "--format", "json").stdout)["rows"]
    changes = {row["name"]: row for row in changes}
    before = rows(lambdas)
    assert len(starting_with(changes, LAMBDA)) == 3
    for line in 23, 24:
        change = changes[f"{LAMBDA} (lambdas.cpp:{line + 1})"]
        assert change["total_before"] == before[f"{LAMBDA} (lambdas.cpp:{line})"]["total"]
        assert change["total_after"] > 0


@pytest.mark.parametrize("compiler, flags", [("clang", "-fuse-ld=lld"), ("clang", "-fuse-ld=lld -g0"),
                                             ("gcc", "-fuse-ld=gold")])
def test_folded_code_has_all_its_names(tmp_path, compiler, flags):
    program = compile_program(tmp_path / "folded", NAMES / "folded.c", "-ffunction-sections", "-Wl,--icf=all",
                              *flags.split(), compiler=compiler)
    symbols = code_symbols(program)
    chains = symbolize(program, [symbols["really_hot"][0], symbols["main"][0]]).chains
    assert [names(chain) for chain in chains] == [["rare | really_hot"], ["main"]]


def test_lto_with_split_dwarf_falls_back_to_symbols(tmp_path):
    program, address = build_chain(tmp_path, "-flto", "-gsplit-dwarf")
    answers = symbolize(program, [address, code_symbols(program)["main"][0]])
    assert [names(chain) for chain in answers.chains] == [["outer"], ["main"]]
    assert "cannot combine -flto with -gsplit-dwarf" in answers.warnings


def test_an_unknown_version_of_go_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("GOCACHE", str(tmp_path / "cache"))
    program = tmp_path / "spin"
    run(tool("go"), "build", "-o", program, PROGRAMS / "spin.go")
    address = code_symbols(program)["main.main"][0]
    run(tool("strip"), program)
    version = run(tool("go"), "env", "GOVERSION").stdout.strip().encode()
    newer = program.read_bytes().replace(version[:6], b"go1.99")
    program.write_bytes(newer)
    answers = symbolize(program, [address])
    assert names(answers.chains[0]) == ["main.main"] and "was built by go1.99" in answers.warnings

    program.write_bytes(newer.replace(b"\xff\xff\xff\0\0\1\x08", b"\xff\xff\x7f\0\0\1\x08"))
    assert "cannot use them for names" in symbolize(program, [address]).warnings
