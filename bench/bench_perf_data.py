"""DWARF-mode perf.data to folded stacks, with names and inlined frames. No cache is kept between runs."""
from pathlib import Path
from typing import Iterator

from harness import CAIRN, EXAMPLES, Command, Result, growth, made_once, measure, peer, speedup
from inputs import perf_data, python_perf_data

WORDS = EXAMPLES / "words.cpp"


def to_folded(data: Path) -> Command:
    return [CAIRN, "convert", data, "--to", "folded"]


def words_perf_data() -> Path:
    program = made_once("words", lambda path: measure([peer("g++"), "-O2", "-g", WORDS, "-o", path]))
    return perf_data("words", ["sh", "-c", f"for i in 1 2 3 4; do cat /usr/include/linux/*.h; done | {program}"])


def clang_perf_data() -> Path:
    return perf_data("clang", [peer("clang++"), "-O2", "-c", WORDS, "-o", "words.o"])


def label(name: str, data: Path) -> str:
    return f"{name} perf.data ({data.stat().st_size / 1e6:.0f} MB) to folded"


def bench_perf_script() -> Iterator[Result]:
    data = python_perf_data()
    yield speedup(label("python3-dbg", data), "`perf script --inline`", to_folded(data),
                  [peer("perf"), "script", "--inline", "-i", data], at_least=30, rounds=3)


def bench_samply() -> Iterator[Result]:
    samply = peer("samply", "SAMPLY_DIR")
    for name, data in [("python3-dbg", python_perf_data()), ("words.cpp", words_perf_data()),
                       ("clang++", clang_perf_data())]:
        yield speedup(label(name, data), "`samply import --save-only`", to_folded(data),
                      [samply, "import", "--save-only", "-o", "samply.json.gz", data], at_least=3)


def bench_growth() -> Iterator[Result]:
    yield from growth("perf.data to folded", to_folded(python_perf_data()), to_folded(python_perf_data(10)))
