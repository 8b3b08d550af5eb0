"""Text in, text or SVG out, beside FlameGraph's scripts. FLAMEGRAPH_DIR names their folder."""
import shutil
from pathlib import Path
from typing import Iterator

from harness import CAIRN, Command, Result, growth, made_once, measure, peer, speedup
from inputs import python_perf_data

TEXT_BYTES = 100_000_000
PEER_ROUNDS = 3


def print_samples(path: Path) -> None:
    """As many whole samples of one long recording as fit in TEXT_BYTES, so that none is repeated."""
    pipeline = f'"$0" script --inline -i "$1" | head -c {TEXT_BYTES}'
    measure(["sh", "-c", pipeline, peer("perf"), python_perf_data(10)], path)
    text = path.read_bytes()
    if len(text) < TEXT_BYTES:
        raise RuntimeError(f"the recording gave only {len(text)} bytes of text")
    path.write_bytes(text[:text.rindex(b"\n\n") + 2])


def script_text() -> Path:
    return made_once("python.perf.txt", print_samples)


def tenfold_text() -> Path:
    def repeat(path: Path) -> None:
        with open(path, "wb") as out:
            for _ in range(10):
                with open(script_text(), "rb") as text:
                    shutil.copyfileobj(text, out)
    return made_once("python-tenfold.perf.txt", repeat)


def collapse(text: Path) -> Command:
    return [CAIRN, "convert", text, "--to", "folded"]


def folded_stacks() -> Path:
    return made_once("python.folded", lambda path: measure(collapse(script_text()), path))


def tenfold_stacks() -> Path:
    """Each copy has a root of its own, so there are ten times as many distinct stacks."""
    def repeat(path: Path) -> None:
        lines = folded_stacks().read_bytes().splitlines(keepends=True)
        with open(path, "wb") as out:
            out.writelines(b"%d%s" % (copy, line) for copy in range(10) for line in lines)
    return made_once("python-tenfold.folded", repeat)


def bench_collapse() -> Iterator[Result]:
    script = peer("stackcollapse-perf.pl", "FLAMEGRAPH_DIR")
    yield speedup("100 MB of `perf script` text to folded", "`stackcollapse-perf.pl`",
                  collapse(script_text()), [script, script_text()], at_least=150, rounds=PEER_ROUNDS)


def bench_growth() -> Iterator[Result]:
    yield from growth("`perf script` text to folded", collapse(script_text()), collapse(tenfold_text()))
    yield from growth("Folded to SVG", [CAIRN, "flame", folded_stacks()], [CAIRN, "flame", tenfold_stacks()])
