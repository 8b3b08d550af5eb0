"""The viewer's first picture beside speedscope's, the writing of its page, and how a frame's cost grows."""
import json
import random
import statistics
import subprocess
from pathlib import Path
from typing import Callable, Iterator

from harness import CAIRN, ROOT, ROUNDS, Result, made_once, measure, peer

LARGE, SMALL = 1_000_000, 10_000
FUNCTIONS = 2000
DEEPEST = 24
ITEMS_WHEN_ZOOMED = 10


def walk() -> Iterator[list[int]]:
    """A stack as it enters and leaves the functions of a seeded call graph, where a few calls dominate."""
    chance = random.Random(1)
    callees = [chance.sample(range(1, FUNCTIONS), 3) for _ in range(FUNCTIONS)]
    stack = [0]
    while True:
        if len(stack) > 1 and chance.random() < len(stack) / DEEPEST:
            stack.pop()
        else:
            stack.append(chance.choices(callees[stack[-1]], (16, 3, 1))[0])
        yield stack


def samples(count: int) -> dict[str, object]:
    steps = walk()
    stacks = [[list(next(steps)) for _ in range(4)][-1] for _ in range(count)]
    return {"type": "sampled", "samples": stacks, "weights": [1000] * count, "endValue": 1000 * count}


def calls(count: int) -> dict[str, object]:
    events, open_calls = [("O", 0)], [0]
    for stack in walk():
        is_entry = len(stack) > len(open_calls)
        events.append(("O", stack[-1]) if is_entry else ("C", open_calls[-1]))
        open_calls = list(stack)
        if len(events) + len(stack) >= 2 * count:
            break
    events += [("C", frame) for frame in reversed(open_calls)]
    return {"type": "evented", "endValue": len(events),
            "events": [{"type": kind, "frame": frame, "at": at} for at, (kind, frame) in enumerate(events)]}


Maker = Callable[[int], dict[str, object]]


def profile(make: Maker, count: int) -> Path:
    """In speedscope's own format, which it opens without converting."""
    return made_once(f"{make.__name__}-{count}.speedscope.json", lambda path: path.write_text(json.dumps({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": {"frames": [{"name": f"module{i % 40}::function{i}"} for i in range(FUNCTIONS)]},
        "profiles": [{"name": "main", "unit": "microseconds", "startValue": 0, **make(count)}],
    }, separators=(",", ":"))))


def page_of(source: Path) -> tuple[Path, float]:
    """The page, and the seconds that writing it took."""
    page = source.with_suffix(".html")
    return page, measure([CAIRN, "view", source, "-o", page]).seconds


def timing(*words: object) -> float:
    peer("chromium")
    command = [peer("node"), str(ROOT / "viewer/tools/timing.js"), *map(str, words)]
    return float(subprocess.check_output(command, timeout=120))


def ratio(work: str, what: str, pairs: list[tuple[float, float]], at_most: float) -> Result:
    first, second = (1000 * statistics.median(times) for times in zip(*pairs))
    return Result(work, what, [a / b for a, b in pairs], at_most=at_most,
                  detail=f"{first:.1f} ms against {second:.1f} ms")


def bench_first_picture() -> Iterator[Result]:
    for make in samples, calls:
        source = profile(make, LARGE)
        page = page_of(source)[0]
        pairs = [(timing("open", page), timing("speedscope", source)) for _ in range(ROUNDS)]
        yield ratio(f"The viewer's first picture of 1 million {make.__name__}", "times as long as speedscope",
                    pairs, 0.5)


def bench_writing() -> Iterator[Result]:
    parse = [peer("node"), "-e", "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))"]
    for make in samples, calls:
        source = profile(make, LARGE)
        pairs = [(page_of(source)[1], measure([*parse, source]).seconds) for _ in range(ROUNDS)]
        yield ratio(f"Writing the viewer's page for 1 million {make.__name__}",
                    "times as long as Node takes just to parse the input", pairs, 1)


def bench_zooming() -> Iterator[Result]:
    """Each zoom goes from the whole profile to a few samples or calls."""
    for make in samples, calls:
        pages = {count: page_of(profile(make, count))[0] for count in (LARGE, SMALL)}
        for view, title in ("flame", "flame graph"), ("timeline", "timeline"):
            def frame(count: int) -> float:
                return timing("zoom", pages[count], view, count / ITEMS_WHEN_ZOOMED)
            yield ratio(f"A frame while zooming the {title} of 1 million {make.__name__}",
                        "times as long as with 10,000", [(frame(LARGE), frame(SMALL)) for _ in range(ROUNDS)], 2)
