"""What recording for good costs: CPU time, memory over many files, the disk, the network and looking back."""
import contextlib
import datetime
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator

from harness import CAIRN, ROOT, ROUNDS, WORK, MissingPeer, Result, measure, peer

sys.path.append(str(ROOT / "tests" / "e2e"))
import stand_in  # noqa: E402

FOLDER = WORK / "always-on"
SECONDS = int(os.environ.get("ALWAYS_ON_SECONDS", "60"))
os.environ.pop("SUDO_UID", None)

# Each round compiles a program that never was, runs it for some 30 ms and removes it.
CHURN = """
i=0
while :; do
    i=$((i + 1))
    echo "int main(void) { for (volatile int i = $i; i < 30000000; i++); return 0; }" | gcc -g -x c -o churn-$i -
    ./churn-$i
    rm churn-$i
done
"""


@contextlib.contextmanager
def under_churn(rotate: float, *options: str) -> Iterator[int]:
    """Records the whole machine as the service does, and gives the recorder's pid once it is under way."""
    if os.geteuid() != 0:
        raise MissingPeer("the whole machine needs root")
    peer("gcc")
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    command = [str(CAIRN), "record", "-a", "-e", "cpu-clock", "-F", "19", "--rotate", str(rotate), "-o", str(FOLDER)]
    with subprocess.Popen(["sh", "-c", CHURN], cwd=WORK) as load, \
            subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL) as recorder:
        try:
            time.sleep(3)
            yield recorder.pid
        finally:
            recorder.terminate()
            load.terminate()


def parts() -> list[Path]:
    return sorted(FOLDER.glob("*.cairn"))


def cpu_seconds(pid: int) -> float:
    return sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def anonymous_bytes(pid: int) -> int:
    found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


def pushed_bytes(part: Path, protocol: str) -> int:
    """As they go over the wire, without HTTP's headers."""
    with stand_in.stand_in() as server:
        subprocess.run([CAIRN, "push", part, "--to", protocol, "--url", server.url], check=True, env={},
                       stderr=subprocess.DEVNULL)
    return sum(int(request.headers["Content-Length"]) for request in server.requests)


def bench_cost() -> Iterator[Result]:
    work = "Whole machine at 19 Hz, ever new binaries"
    with under_churn(SECONDS) as pid:
        before = cpu_seconds(pid)
        time.sleep(SECONDS)
        used = cpu_seconds(pid) - before
    yield Result(work, "% of a core", [100 * used / SECONDS], at_most=0.5, detail=f"over {SECONDS} s and one rotation")
    part = parts()[0]
    sizes = {"on disk": part.stat().st_size}
    sizes.update({f"to {name}": pushed_bytes(part, name) for name in ("otlp", "pyroscope")})
    for where, size in sizes.items():
        yield Result(work, f"MB a day {where}", [size * 86400 / SECONDS / 1e6], detail=f"{size} bytes in {SECONDS} s")


def bench_memory() -> Iterator[Result]:
    """The highest of 50 readings, since it depends on the compiler's being mapped at that moment."""
    peaks: dict[int, int] = {}
    with under_churn(0.03) as pid:
        while len(parts()) < 100:  # busily, so that this interpreter's debug information is read before the first look
            pass
        for count in 100, 1000:
            while len(parts()) < count:
                time.sleep(0.1)
            for _ in range(50):
                peaks[count] = max(peaks.get(count, 0), anonymous_bytes(pid))
                time.sleep(0.03)
    yield Result("Whole machine, rotating every 30 ms", "times the memory at the 1,000th file as at the 100th",
                 [peaks[1000] / peaks[100]], at_most=1.1,
                 detail=f"{peaks[100] / 1e6:.1f} MB, {peaks[1000] / 1e6:.1f} MB")


def with_history(name: str, minutes: int) -> Path:
    """The recorded parts, after links to one of them for each earlier minute. Those are listed, and never read."""
    folder = WORK / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(FOLDER, folder)
    first = min(folder.iterdir())
    start = datetime.datetime.strptime(first.name, "%Y-%m-%dT%H-%M-%S.%fZ.cairn")
    for minute in range(1, minutes):
        os.link(first, folder / f"{start - datetime.timedelta(minutes=minute):%Y-%m-%dT%H-%M-%S}.000Z.cairn")
    return folder


def bench_looking_back() -> Iterator[Result]:
    """Sampling 60 times as fast gives each second's file the samples of a minute."""
    with under_churn(1, "-F", str(19 * 60)):
        while len(parts()) < 8:
            time.sleep(0.1)
    start, end = (re.sub(r"T(..)-(..)-(.*)\.cairn", r"T\1:\2:\3", parts()[at].name) for at in (2, 6))
    hour, week = ([CAIRN, "report", with_history(name, minutes), "--time", f"{start}..{end}"]
                  for name, minutes in (("hour", 60), ("week", 7 * 24 * 60)))
    pairs = [(measure(hour).seconds, measure(week).seconds) for _ in range(3 * ROUNDS)]
    yield Result("Five minutes' files out of a week's", "times the time out of an hour's", [b / a for a, b in pairs],
                 at_most=1.25, detail=f"{pairs[-1][1]:.3f} s against {pairs[-1][0]:.3f} s")
