"""Recordings that several benchmarks read."""
from pathlib import Path

from harness import EXAMPLES, Command, made_once, measure, peer


def perf_data(name: str, command: Command) -> Path:
    """The command as perf records it in DWARF mode."""
    return made_once(f"{name}.perf.data", lambda path: measure(
        [peer("perf"), "record", "-F", "999", "-m", "4096", "--call-graph", "dwarf", "-o", path, "--", *command]))


def python_command(times: int = 1) -> Command:
    """python3-dbg parsing its library, `times` over."""
    script = str(EXAMPLES / "parse.py")
    return [peer("python3-dbg"), "-c", f"for _ in range({times}): exec(open({script!r}).read())"]


def python_perf_data(times: int = 1) -> Path:
    return perf_data(f"python-{times}", python_command(times))
