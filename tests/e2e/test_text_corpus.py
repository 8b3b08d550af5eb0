"""Public `perf script` and DTrace files against what FlameGraph's scripts and inferno make of them.

Every difference from those results is one of the rules here.
"""
import gzip
import re
from collections import Counter
from functools import lru_cache

import pytest

from harness import corpus, corpus_names, folded, parse_folded, run, tool

OPTIONS = {"": [], "pid": ["--per-process"], "tid": ["--per-thread"], "kernel": ["--mark-kernel"],
           "jit": ["--mark-jit"], "all": ["--mark-kernel", "--mark-jit"], "addrs": ["--addresses"],
           "includeoffset": []}

# FlameGraph's script loses a last sample that no empty line follows.
LOSE_LAST_SAMPLE = {"perf-dd-stacks-01", "perf-iperf-stacks-pidtid-01", "perf-vertx-stacks-01"}
# inferno adds up events that differ in their modifiers; Cairn keeps them apart.
EVENTS_ADDED = {"single-line-stacks": ["cycles:u", "cycles"]}


@lru_cache(maxsize=None)
def demangled(name):
    if re.match(r"_[ZR]", name):
        return run(tool("c++filt"), "--no-params", "--no-verbose", name).stdout.strip()
    return name


def their_name(name):
    """What Cairn deliberately shows in place of a name in the expected results."""
    name = re.sub(r"\+0x[0-9a-f]+$", "", name)  # offsets are never part of a function
    name = re.sub(r"(\.(isra|part|constprop|cold)(\.\d+)?)+$|@@?GLIBC.*", "", name)  # clones, versions
    name = demangled(name)
    name = re.sub(r"::h[0-9a-f]{16}$", "", name)  # Rust: no hash, and escapes undone
    if "$" in name and re.search(r"\$(LT|RF|u7b)\$", name):
        escapes = {"LT": "<", "GT": ">", "RF": "&", "BP": "*", "LP": "(", "RP": ")", "C": ","}
        name = re.sub(r"(^|(?<=::))_(?=\$)", "", name).replace("..", "::")
        name = re.sub(r"\$(\w+)\$", lambda found: escapes.get(found[1]) or chr(int(found[1][1:], 16)), name)
    name = name.replace("::_{{", "::{{")
    name = re.sub(r"^LazyCompile:[~*]?(\S+) .*", r"\1", name)  # V8: one function for all its tiers
    name = re.sub(r"^L(?=\w+/)", "", name)  # as the script does today
    return re.sub(r"^\[\[(.*)\](.*)\]$", r"[\1\2]", name)  # [[heap]] is [heap]


def comparable(name):
    """The scripts drop quotes, and all from the first parenthesis; Cairn drops only a parameter list."""
    return re.sub(r"""["']""", "", re.sub(r"(?<!\.)\((?!anonymous namespace).*", "", name))


def normalized(stacks, rename, has_thread):
    result = Counter()
    for stack, weight in stacks.items():
        frames = stack.split(";")
        # The scripts put underscores in a thread's name.
        names = [frames.pop(0).replace(" ", "_")] if has_thread else []
        for frame in frames:
            name, mark = re.fullmatch(r"(.*?)(_\[[kji]\])?", frame).groups("")
            if not name.startswith("("):  # the script takes "(anonymous namespace)::f" for a process
                names.append(comparable(rename(name)) + mark)
        result[";".join(names)] += weight
    return result


def input_for(expected):
    stem = expected.name.split(".")[0]
    path, = [path for path in expected.parent.glob(f"{stem}.*") if ".expected." not in path.name]
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return text.decode()


@pytest.mark.parametrize("name", corpus_names("perf-script/*.expected.folded")
                         + corpus_names("dtrace/*.expected.folded"))
def test_expected_result(name):
    expected = corpus(name)
    stem, *flag, _, _ = expected.name.split(".")
    text, options = input_for(expected), OPTIONS["".join(flag)]
    if stem in LOSE_LAST_SAMPLE:
        whole = folded("-", "--weight", "samples", input=text)
        text = text[:text.rindex("\n\n") + 2]
        assert sum(folded("-", "--weight", "samples", input=text).values()) == sum(whole.values()) - 1
    # The script names a frame without a symbol " ", and Cairn after its module.
    text = re.sub(r"(?m)^(\s+[0-9a-f]+)  \(", r"\1 nameless (", text)
    lines = re.sub(r"; (?=;|_\[| \d+$)", ";nameless", expected.read_text(), flags=re.M)
    # The vDSO is no kernel code, and a BPF program is.
    lines = re.sub(r"(__vdso_\w+)_\[k\]", r"\1", lines)
    theirs = parse_folded(re.sub(r"(bpf_prog_\w+)", r"\1_[k]", lines) if flag == ["kernel"] else lines)
    # The scripts always mark what a JIT inlined, and never what perf says is inlined.
    options = options + ["--mark-inlined"] * any("_[i]" in stack for stack in theirs)

    ours = Counter()
    for metric in [["--metric", event] for event in EVENTS_ADDED.get(stem, [])] or [[]]:
        ours.update(folded("-", *options, *metric, input=text))
    is_perf = name.startswith("perf-script")
    # The address at which perf's unwinder gave up is no frame.
    unmarked = normalized(ours, lambda frame: frame.replace("[truncated]", "[unknown]"), is_perf)
    assert unmarked == normalized(theirs, their_name, is_perf)
