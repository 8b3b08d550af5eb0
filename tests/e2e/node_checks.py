"""What every version of Node.js must show."""
import functools
import re

from harness import compile_program, folded, info, run
from plugins import Plugins
from recording import open_folder
from tracebacks import assert_lines, assert_matches_tracebacks, public_program, record_paths

TIERS = {"interpreted": ["--no-opt", "--no-sparkplug"], "baseline": ["--no-opt", "--always-sparkplug"], "tiered": []}


@functools.cache
def addon():
    return compile_program(open_folder() / "paths.node", public_program("paths_addon.c"), "-shared", "-fPIC")


def without_places(stack):
    """Functions of one name in one file are told apart by their lines. A computed name is only the closure's."""
    return tuple("(anonymous)" if name.startswith("[nodejs.") else re.sub(r" \(.*:\d+\)$", "", name) for name in stack)


def with_flags(node, flags):
    has_maglev = "--no-opt" in flags and run(node, "--no-maglev", "-e", "0", status=None).returncode == 0
    return [node, *flags, *["--no-maglev"] * has_maglev]


def check_collected_functions(node, flags):
    """What V8 has freed may look as it did, so only the runs that follow a look are sure to have their names."""
    plugins = Plugins(*with_flags(node, flags), "--expose-gc", "--no-compilation-cache", public_program("plugins.js"))
    plugins.take_turns(6)
    assert [names for _, is_watched, names in plugins.names() if is_watched] == [{f"Plugin{n}"} for n in range(1, 7)]


def check_paths(node, engine, flags):
    recorded = record_paths(*with_flags(node, flags), public_program("paths.js"), 0.05, addon(), engine=engine)
    share = assert_matches_tracebacks(recorded, rename=without_places)
    assert_lines(recorded, "paths.js", "--focus", "^spin$")
    mixed = folded(recorded.profile)
    assert any(";main;takePaths;call_back;fromNative;spin" in stack for stack in mixed)
    assert any(";takePaths;down;down;down;down;spin;mix" in stack for stack in mixed)
    assert "V8 " in str(info(recorded.profile)) and "no names" not in recorded.messages
    return share
