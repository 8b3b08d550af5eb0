"""Whole stacks through code without unwind tables, and what deep ones cost. It needs root, the packages of
`make test-wide`, and the build of `make test`."""
import json
import subprocess
import sys
from pathlib import Path
from typing import Iterator

from bench_record import (ENGINES, PERF_DATA, PROFILE, cairn_record, example, output_of, percent_of_core,
                          running)
from harness import BUILD, CAIRN, ROOT, ROUNDS, WORK, Command, MissingPeer, Result, made_once, peer

sys.path.append(str(ROOT / "tests" / "e2e"))
import real_programs  # noqa: E402

ENTRIES = {"_start", "__libc_start_main", "__libc_start_main_impl", "start_thread", "_dl_start", "_dl_start_user"}


def whole_in_cairn(engine: str, command: Command, folder: Path) -> float:
    subprocess.run([*cairn_record("--engine", engine), "--", *command], cwd=folder, check=True,
                   capture_output=True)
    facts = json.loads(output_of([CAIRN, "info", "--format", "json", PROFILE]))
    return 100 * (facts["stacks"]["complete"] + facts["stacks"]["joined"]) / facts["samples"]


def whole_in_perf(command: Command, folder: Path) -> float:
    """Those whose chain has the entry of a thread, with the largest copy that perf can ask for."""
    subprocess.run([peer("perf"), "record", "-N", "-e", "cpu-clock", "-F", "299", "--call-graph", "dwarf,65528",
                    "-o", PERF_DATA, "--", *command], cwd=folder, check=True, capture_output=True)
    text = output_of([peer("perf"), "script", "-i", PERF_DATA, "--no-inline", "-F", "comm,ip,sym"])
    chains = [{word.split("@")[0] for word in chain.split()} for chain in text.strip().split("\n\n")]
    return 100 * sum(bool(ENTRIES & chain) for chain in chains) / len(chains)


def bench_whole_stacks() -> Iterator[Result]:
    for name in ["aomenc", "dav1d", "x264", "cjpeg", "openssl"]:
        peer(name)
    folder = made_once("real-programs", real_programs.make_inputs)
    for name, (command, _) in real_programs.PROGRAMS.items():
        in_perf = whole_in_perf(command, folder)
        for engine in ENGINES:
            yield Result(f"Whole stacks in {name}, engine {engine}", "%", [whole_in_cairn(engine, command, folder)],
                         at_least=99, detail=f"perf in DWARF mode: {in_perf:.1f}%")


def whole_libstdcxx() -> Path:
    """Debian's shared one is stripped of all symbols but the exported ones."""
    archive = output_of(["g++", "-print-file-name=libstdc++.a"]).strip()
    return made_once("libstdc++.so", lambda path: output_of(
        ["gcc", "-shared", "-o", path, "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"]))


def bench_derived_rules() -> Iterator[Result]:
    check = BUILD / "tests" / "check_flow"
    if not check.exists():
        raise MissingPeer("check_flow is built by make test")
    binaries = {"libc": Path(output_of(["gcc", "-print-file-name=libc.so.6"]).strip()),
                "libstdc++": whole_libstdcxx(), "python3-dbg": Path(peer("python3-dbg")).resolve(),
                "lld (built by clang)": Path(peer("ld.lld")).resolve()}
    for name, path in binaries.items():
        for flags, state in [([], "with symbols"), (["--stripped"], "stripped")]:
            counts = json.loads(output_of([check, *flags, path]))
            asked = sum(counts.values())
            yield Result(f"Rules derived for {name}, {state}", "% equal to its tables",
                         [100 * counts["equal"] / asked], at_least=99, detail=f"of {asked:,} instructions")
            yield Result(f"Rules derived for {name}, {state}", "% unlike its tables",
                         [100 * counts["wrong"] / asked], at_most=0.01, detail=f"{counts['wrong']} instructions")


def bench_deep_stacks() -> Iterator[Result]:
    WORK.mkdir(parents=True, exist_ok=True)
    for engine in ENGINES:
        with running([*cairn_record("--engine", engine), "--", example("deep"), "1000", "600"]) as pid:
            shares = [percent_of_core(pid) for _ in range(ROUNDS + 1)][1:]
        yield Result(f"The warm recorder at 1,000 frames and 999 Hz, engine {engine}", "% of a core", shares,
                     at_most=3)
