"""cairn report, on profiles whose figures are known."""
import csv
import io
import re

import pytest

import perf_writer
from golden import assert_golden
from harness import cairn, report, rows
from known_profiles import ABC, THREADS, deep_chain, trace, written
from tmux import terminal

GOLDEN = {
    "report-abc.txt": (ABC, [
        "", "--sort total", "--limit 2", "--min-percent 25", "--format csv", "--format json --limit 1",
        "--tree callees", "--tree callees --fractal", "--tree callees --min-percent 25",
        "--tree callers", "--tree callers --fractal", "--tree callees --format csv",
        "--function b", "--function b --tree callees", "--function b --tree callers",
        "--function b --format csv", "--focus b", "--ignore ^c$", "--hide c|e",
        "--max-depth 2 --tree callees", "--hide . --tree callees"]),
    "report-threads.txt": (THREADS, [
        "", "--by module", "--by thread", "--by process", "--weight samples", "--per-thread",
        "--per-thread --tree callees", "--per-thread --tree callers", "--per-thread --function b",
        "--thread worker", "--thread 12 --thread 20", "--process 10", "--time 0.5..2", "--time ..50%"]),
    "report-recursion.txt": ("main;f;f;f;g 6\nmain;f;g;f 3\nmain;g 1\n", [
        "", "--function f", "--tree callers", "--function f --tree callers",
        "--fold-recursion --tree callees"]),
}


@pytest.mark.parametrize("name", GOLDEN)
def test_golden_outputs(tmp_path, name):
    profile, variants = GOLDEN[name]
    written(tmp_path, "profile", profile)
    assert_golden(name, "".join(
        f"$ cairn report profile {options}".strip() + "\n" +
        cairn("report", "profile", *options.split(), cwd=tmp_path).stdout + "\n" for options in variants))


def test_json_has_every_row_and_text_the_first_fifty():
    profile = "".join(f"main;f{i} {i + 1}\n" for i in range(80))
    assert len(report("-", input=profile)["rows"]) == 81
    text = cairn("report", "-", input=profile).stdout
    assert "f30\n" in text and "f29\n" not in text and "Left out: 31 of 81 rows" in text
    assert "f0\n" in cairn("report", "-", "--all", input=profile).stdout


def test_inlined_frames_are_marked_unless_they_are_turned_off():
    profile = "a;b_[i];c 3\na;b_[i] 1\n"
    assert "b (inlined)\n" in cairn("report", "-", "--tree", "callees", input=profile).stdout
    table = rows("-", "--no-inline", input=profile)
    assert {name: row["self"] for name, row in table.items()} == {"a": 1, "c": 3}


def test_overloads_merge_until_full_names_are_asked_for():
    profile = "ns::f(int);ns::f(char) 1\nns::f(char) 2\n"
    assert rows("-", input=profile)["ns::f"]["total"] == 3
    assert rows("-", "--full-names", input=profile)["ns::f(int)"]["total"] == 1


def test_the_header_counts_lost_samples_and_truncated_stacks(tmp_path):
    chains = [[perf_writer.USER, 0x1000], [perf_writer.USER] + [0x1000] * 127]
    records = [perf_writer.sample(time, chain) for time, chain in enumerate(chains, 1)]
    (tmp_path / "perf.data").write_bytes(perf_writer.pipe(records + [perf_writer.lost(3, 7)]))
    text = cairn("report", tmp_path / "perf.data").stdout
    assert "Caution: stacks truncated: 1 (50.00% of the total); samples lost: 7\n" in text


@pytest.mark.parametrize("option, typed, suggested", [
    ("--focus", "prase_line", "'parse_line'"), ("--ignore", "PARSE", "'parse_line' or 'Parser::run'"),
    ("--hide", "malloc", None), ("--function", "parse_lien", "'parse_line'")])
def test_a_pattern_that_matches_nothing_suggests_near_names(option, typed, suggested):
    result = cairn("report", "-", option, typed, input="main;Parser::run;parse_line 1\n",
                   status=int(option == "--function"))
    question = f"; did you mean {suggested}" if suggested else "\n"
    assert f"'{typed}' matches no function{question}" in result.stderr


def test_a_thread_that_does_not_exist_suggests_near_names():
    assert "did you mean 'worker'?" in cairn("report", "-", "--thread", "wroker", input=THREADS).stderr


def test_a_name_need_not_be_a_valid_pattern():
    profile = "main;operator[] 1\nmain;x 1\n"
    assert report("-", "--focus", "operator[]", input=profile)["total"] == 1
    cairn("report", "-", "--focus", "(", input=profile, status=2)


def test_function_takes_the_exact_name_or_else_the_costliest_match():
    profile = "main;read 1\nmain;read_all 5\nmain;reader 3\n"
    assert list(rows("-", "--function", "read", input=profile)) == ["read"]
    assert "3 functions match; showing the costliest, read_all" in cairn(
        "report", "-", "--function", "^rea", input=profile).stderr
    assert "filters" in cairn(
        "report", "-", "--function", "read", "--ignore", "read", input=profile, status=1).stderr


@pytest.mark.parametrize("options, status", [
    ("--fractal", 2), ("--tree callees --by module", 2), ("--tree up", 2), ("--time 3..1", 2),
    ("--sort calls", 1), ("--weight calls", 1), ("--metric nothing", 1), ("--time 1..2", 1)])
def test_options_that_cannot_apply_are_refused(options, status):
    result = cairn("report", "-", *options.split(), input=ABC, status=status)
    assert result.stderr and not result.stdout


def test_a_trace_gives_calls_in_tables_and_trees():
    calls = trace([("main", 0, 100), ("f", 10, 20), ("g", 15, 5), ("f", 50, 10), ("g", 70, 1), ("g", 80, 1)])
    assert [row["name"] for row in report("-", "--sort", "calls", input=calls)["rows"]] == ["g", "f", "main"]
    tree = report("-", "--tree", "callers", "--function", "g", input=calls)["rows"]
    assert [(row["name"], row["depth"], row["calls"]) for row in tree] == [
        ("g", 0, 3), ("f", 1, 1), ("main", 2, 1), ("main", 1, 2)]


def test_counts_near_the_largest_integer_do_not_overflow():
    most = 2**63 - 1
    profile = f"a;b {most}\na;c {most}\na;c;d {most}\na;e {most}\n"
    assert rows("-", input=profile)["a"]["total"] == 4 * most
    for options in [], ["--tree", "callees"], ["--tree", "callers"], ["--function", "c"]:
        assert re.search(r"25\.00%.* d\n", cairn("report", "-", *options, input=profile).stdout)


def test_fractions_and_negative_weights_are_exact():
    table = rows("-", input="a;b 0.000001\na;c -1.5\na 4\n")
    assert (table["a"]["total"], table["b"]["self"], table["c"]["self"]) == (2.500001, 0.000001, -1.5)


@pytest.mark.parametrize("options", [
    "", "--tree callees", "--tree callers", "--function down --tree callers"])
def test_a_stack_of_100000_frames(options):
    text = cairn("report", "-", *options.split(), input=deep_chain(100_000)).stdout
    assert text.count(" down\n") == (99_998 if options else 1) and len(text) < 5_000_000


def test_a_tree_that_branches_at_every_level_keeps_its_names_in_sight():
    profile = "".join("down;" * depth + "leaf 1\n" for depth in range(200))
    lines = cairn("report", "-", "--tree", "callees", "--all", input=profile).stdout.splitlines()
    assert max(map(len, lines)) < 140 and any("[+192]" in line for line in lines)


def test_names_stay_text():
    profile = 'main;\x1b[2J 3\nmain;=cmd("x",1) 2\n'
    assert "\x1b" not in cairn("report", "-", "--tree", "callees", "--focus", "\x1b|.", input=profile).stdout
    text = cairn("report", "-", "--format", "csv", "--full-names", input=profile).stdout
    table = csv.DictReader(io.StringIO(text))
    assert [row["name"] for row in table] == ["\\x1b[2J", '\'=cmd("x",1)', "main"]


LONG_NAME = "std::map<std::basic_string<char, std::char_traits<char>>, std::vector<int>>::lower_bound"


def test_a_terminal_gets_colour_and_names_that_fit(tmp_path):
    with terminal("report", written(tmp_path, "long", LONG_NAME + " 1\n"), columns=50) as session:
        assert "  std::map<…>::lower_bound\n" in session.wait_for_success()
        assert "\x1b[31m" in session.screen("-e")


def test_no_color_and_full_names_turn_both_off(tmp_path):
    profile = written(tmp_path, "long", LONG_NAME + " 1\n")
    with terminal("report", profile, "--full-names", columns=50, before="NO_COLOR=1") as session:
        session.wait_for_success()
        assert LONG_NAME in session.screen("-J") and "\x1b" not in session.screen("-e")
