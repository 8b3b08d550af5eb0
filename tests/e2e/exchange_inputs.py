"""Profiles for the tests of the formats that Cairn exchanges with other tools."""
import json
import random
from collections import Counter

from harness import info

ODD_NAMES = ["(anonymous namespace)::f", "operator()", "a b", "<script>", "é€", '"q"', "(7) x", "x=y", "50%"]


def random_stacks(seed):
    """{"a;b": weight}, with recursion of every kind."""
    chance = random.Random(seed)
    names = ODD_NAMES + [f"f{i}" for i in range(6)]
    stacks = Counter()
    for _ in range(60):
        stack = ";".join(chance.choices(names, k=chance.randint(1, 12)))
        stacks[stack] += chance.randint(1, 10**chance.randint(0, 9))
    return dict(stacks)


def write_folded(path, stacks):
    path.write_text("".join(f"{stack} {weight}\n" for stack, weight in stacks.items()))
    return path


def random_trace(path, seed):
    """Trace events of nested calls on two threads. Some calls take no time, and some touch."""
    chance = random.Random(seed)
    events = []
    for tid in 1, 2:
        time, running = 0, []
        for step in range(200):
            time += chance.choice([0, 0, 1, 7])
            if running and (step > 150 or chance.random() < 0.45):
                events.append({"ph": "E", "name": running.pop(), "ts": time, "pid": 1, "tid": tid})
            elif step <= 150 and len(running) < 20:
                running.append(chance.choice("abcde"))
                events.append({"ph": "B", "name": running[-1], "ts": time, "pid": 1, "tid": tid})
    path.write_text(json.dumps(events))
    return path


def two_events(path):
    """perf script text with two events, two threads, and kernel and inlined frames."""
    def sample(thread, time, period, event, *frames):
        return f"{thread} {time}: {period} {event}:\n" + "".join(f"\t{frame}\n" for frame in frames) + "\n"
    main, work = "1100 main (/bin/app)", "1200 work (/bin/app)"
    path.write_text(
        sample("app 7/7", "1.003", 300, "cycles", "ffffffff81000010 sys_read ([kernel.kallsyms])", work, main)
        + sample("app 7/7", "1.001", 100, "cycles", "1200 tiny (inlined)", work, main)
        + sample("io pool 7/8", "1.002", 50, "cycles", work, "1300 start (/lib/libc.so.6)")
        + sample("app 7/7", "1.004", 9, "cache-misses", work, main))
    return path


def totals(*arguments, **options):
    return {metric["name"]: metric["total"] for metric in info(*arguments, **options)["metrics"]}


def self_and_total(rows):
    return {name: (row["self"], row["total"]) for name, row in rows.items() if row["total"]}
