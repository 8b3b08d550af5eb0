"""What every end-to-end test needs: running Cairn, building programs, and finding what may be missing."""
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CAIRN_BUILD", ROOT / "build")).resolve()
CAIRN = BUILD / "cairn"
EXAMPLES = ROOT / "examples"
PROGRAMS = ROOT / "tests" / "programs"
CORPUS = ROOT.parent / "shared" / "corpus"
SANITIZED = "CAIRN_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()


def need(available, what):
    """Skips the test where `what` is missing; in CI, where nothing may be, fails it."""
    if available:
        return
    if os.environ.get("CI") == "true":
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")


def tool(name):
    """The path of a program, Debian's own build first."""
    path = shutil.which(name, path="/usr/bin:/usr/sbin") or shutil.which(name)
    need(path, name)
    return path


def corpus(relative):
    need(CORPUS.is_dir(), "../shared/corpus")
    return CORPUS / relative


def corpus_names(pattern):
    """For parametrize: the matching paths within the corpus, or one that makes corpus() skip or fail."""
    return sorted(str(path.relative_to(CORPUS)) for path in CORPUS.glob(pattern)) or [pattern]


def run(*command, status=0, timeout=120, **options):
    """Runs a program and asserts its exit status, unless that is None. Output is text unless text=False."""
    if options.setdefault("text", True):
        options.setdefault("encoding", "utf-8")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run([str(word) for word in command], capture_output=True, timeout=timeout, **options)
    assert status is None or result.returncode == status, f"{command}: {result.returncode}\n{result.stderr}"
    return result


def cairn(*arguments, **options):
    result = run(CAIRN, *arguments, **options)
    assert "Sanitizer" not in str(result.stderr) and "runtime error" not in str(result.stderr), result.stderr
    return result


def info(*arguments, **options):
    return json.loads(cairn("info", "--format", "json", *arguments, **options).stdout)


def report(*arguments, **options):
    return json.loads(cairn("report", "--format", "json", *arguments, **options).stdout)


def rows(*arguments, **options):
    """The report's rows by name."""
    return {row["name"]: row for row in reversed(report(*arguments, **options)["rows"])}


def parse_folded(text):
    """{"a;b;c": weight}, with equal stacks summed."""
    stacks = {}
    for line in filter(None, text.split("\n")):
        stack, _, weight = line.rpartition(" ")
        stacks[stack] = stacks.get(stack, 0) + (float(weight) if "." in weight else int(weight))
    return stacks


def folded(*arguments, **options):
    return parse_folded(cairn("convert", "--to", "folded", *arguments, **options).stdout)


def compile_program(output, *arguments, compiler="gcc"):
    """Builds with -O2 -g, which later arguments can override."""
    run(tool(compiler), "-O2", "-g", "-o", output, *arguments)
    return Path(output)
