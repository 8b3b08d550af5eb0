"""A pprof profile of a whole fleet, whose time must not follow the product of its mappings and locations."""
import sys
from typing import Iterator

from harness import CAIRN, ROOT, WORK, Command, Result, growth, made_once

sys.path.append(str(ROOT / "tests" / "e2e"))
from pprof_writer import fleet_profile  # noqa: E402


def collapse(mappings: int) -> Command:
    fleet = made_once(f"fleet-{mappings}.pb",
                      lambda path: path.write_bytes(fleet_profile(WORK, mappings, 4 * mappings)))
    return [CAIRN, "convert", fleet, "--to", "folded"]


def bench_growth() -> Iterator[Result]:
    yield from growth("pprof with 5,000 and 50,000 mappings to folded", collapse(5_000), collapse(50_000))
