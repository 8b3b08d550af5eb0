"""Reading and writing folded stacks."""
import random
import re
from decimal import Decimal

import pytest

from harness import cairn, corpus, corpus_names, folded, info, parse_folded

MARKS = ("--mark-kernel", "--mark-jit", "--mark-inlined")


def convert(text, *options, **more):
    return cairn("convert", "-", "--to", "folded", *options, input=text, **more)


def test_equal_stacks_are_summed_and_lines_sorted():
    assert convert("b 1\na;x 2\na 3\na::b 4\na;x 5\n").stdout == "a 3\na::b 4\na;x 7\nb 1\n"


def test_random_stacks_come_out_in_byte_order():
    generator = random.Random(1)
    names = ["a", "a.b", "a:b", "a<", "ab", "b", "é", "a b"]
    lines = [f"{';'.join(generator.choices(names, k=generator.randint(1, 5)))} {generator.randint(1, 9)}\n"
             for _ in range(3000)]
    expected = sorted(parse_folded("".join(lines)).items(), key=lambda item: item[0].encode())
    assert convert("".join(lines)).stdout == "".join(f"{stack} {count}\n" for stack, count in expected)


@pytest.mark.parametrize("text, expected", [
    ("a 2\nb 0.5\nb .25\nc 6.\nd 1e3\n", "a 2\nb 0.75\nc 6\nd 1000\n"),
    ("a 0.0000014\n", "a 0.000001\n"),
    ("a;b -3\na 5\nc 0\n", "a 5\na;b -3\n"),
    ("a 9223372036854775807\n" * 2, "a 18446744073709551614\n"),
    ("worker 1 5\nmain;f 2\n", "main;f 2\nworker 1 5\n"),
    ("a;b\t4  \n", "a;b 4\n"),
    ("a;b 1\n 2\n", "[unknown] 2\na;b 1\n"),
    ("\ufeff# a remark 7\r\n\r\na;b 1\r\na 2", "a 2\na;b 1\n"),
])
def test_counts_and_spellings(text, expected):
    result = convert(text)
    assert (result.stdout, result.stderr) == (expected, "")


def test_marks_become_kinds_of_frame():
    text = "main;jitted_[j];inner_[i];read_[k] 1\n"
    assert convert(text).stdout == "main;jitted;inner;read 1\n"
    assert convert(text, *MARKS).stdout == text
    assert convert(text, "--no-inline", "--mark-jit").stdout == "main;jitted_[j];read 1\n"


def test_truncated_stacks_are_counted():
    stacks = info("-", input="[truncated];f 2\nthread;[truncated];f 3\nmain;f 4\n")["stacks"]
    assert (stacks["truncated"], stacks["unknown"]) == (5, 4)


def test_two_columns_are_before_and_after():
    text = "a;b 90 1\na;gone 5 0\na;new 0 2.5\n"
    assert folded("-", input=text) == {"a;b": 1, "a;new": 2.5}
    assert folded("-", "--metric", "before", input=text) == {"a;b": 90, "a;gone": 5}


def test_stray_lines_are_counted():
    result = convert("My profile\na;b 1\n[ perf record: Woken up 1 times ]\na;c 2\nTotal samples: 3\n")
    assert result.stdout == "a;b 1\na;c 2\n"
    assert "skipped 3 lines" in result.stderr and "line 1" in result.stderr


@pytest.mark.parametrize("text, message", [
    ("a;b 1\na;c 99999999999999999999\n", "standard input:2: the count 99999999999999999999 is too large"),
    ("a;b 1\ra;c 2\r", "end in CR alone"),
])
def test_bad_input_is_explained(text, message):
    result = convert(text, status=1)
    assert message in result.stderr and not result.stdout


def test_a_line_longer_than_the_part_that_is_sniffed():
    text = ";".join(["main"] + ["descend"] * 100_000) + " 3\n"
    assert convert(text).stdout == text


@pytest.mark.parametrize("name", [name for name in corpus_names("folded/*") if not re.search("utf16|austin", name)])
def test_corpus_round_trip(name):
    has_two_columns = "expected" in name or "differential" in name
    expected = {}
    for line in corpus(name).read_text().splitlines():
        if line and not line.startswith("#"):
            stack, *_, count = line.rsplit(" ", 1 + has_two_columns)
            expected[stack] = expected.get(stack, 0) + round(Decimal(count), 6)
    result = folded(corpus(name), "--full-names", *MARKS)
    assert result == {stack: float(count) for stack, count in expected.items() if count}


def test_utf16_names_the_remedy():
    result = cairn("convert", corpus("folded/simple-utf16-le.folded"), "--to", "folded", status=1)
    assert "UTF-16" in result.stderr and "iconv" in result.stderr
