"""What every version of CPython must show."""
from harness import folded, info, run
from recording import record
from tracebacks import assert_lines, assert_matches_tracebacks, public_program, record_paths, script_stacks

# An inference needs a few looks at each path.
SECONDS_EACH = {"bpf": 0.05, "perf": 0.15}


def unqualified(stack):
    """As tracebacks have it before 3.11."""
    return tuple(name.rpartition(".")[2] for name in stack)


def check_paths(python, engine):
    version = run(python, "-c", "import sys; print('%d.%d' % sys.version_info[:2])").stdout.strip()
    recorded = record_paths(python, public_program("paths.py"), SECONDS_EACH[engine], engine=engine)
    frameless = script_stacks(recorded.profile, *recorded.span, "--focus", "_PyEval_EvalFrameDefault").get((), 0)
    share = assert_matches_tracebacks(recorded, rename=unqualified if version in ("3.9", "3.10") else tuple,
                                      frameless=frameless)
    assert_lines(recorded, "paths.py")
    names = {name for stack in script_stacks(recorded.profile) for name in stack}
    assert {"Parser.__init__", "Parser.feed.<locals>.größe", "main.<locals>.<lambda>"} <= names
    mixed = folded(recorded.profile)
    assert any(";<module>;main;down;down;down;down;spin" in stack for stack in mixed)
    sorting = [stack.split(";") for stack in mixed if ";compare;spin" in stack]
    assert sorting and all(any("qsort" in name for name in stack[stack.index("sort_in_c"):stack.index("compare")])
                           for stack in sorting)
    facts = info(recorded.profile)
    assert f"CPython {version}" in str(facts)
    assert (facts["stacks"]["joined"] > facts["samples"] / 2) == (engine == "perf")
    return share


def check_quick_calls(python, engine):
    """No stack is pieced together from two moments."""
    profile = record(python, public_program("quick_calls.py"), 1.5, engine=engine)
    stacks = {stack[2:]: count for stack, count in script_stacks(profile).items() if stack[:2] == ("<module>", "main")}
    paths = [("left", "left_leaf"), ("right", "right_leaf"), ("numbers", "left", "left_leaf")]
    possible = {path[:depth] for path in paths for depth in range(len(path) + 1)}
    named = {stack: count for stack, count in stacks.items() if "[unknown]" not in stack}
    assert set(named) == possible if engine == "bpf" else set(named) <= possible, stacks
    # Where a call was too brief to be seen, its time still does not go to its caller.
    assert stacks[()] < 0.7 * sum(stacks.values()), stacks
    return sum(named.values()) / sum(stacks.values())
