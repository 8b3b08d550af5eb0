"""What the tests of recorded stacks share."""
import re

from harness import PROGRAMS, compile_program, folded
from recording import open_folder

SOURCES = PROGRAMS / "stacks"


def build(name, *arguments, compiler="gcc"):
    """A program that every user can run."""
    return compile_program(open_folder() / name, *arguments, compiler=compiler)


def user_stacks(profile, *options):
    """{"thread;outermost;...;innermost": samples}, without kernel frames."""
    stacks = {}
    for stack, count in folded(profile, *options, "--weight", "samples", "--mark-kernel").items():
        stack = ";".join(frame for frame in stack.split(";") if not frame.endswith("_[k]"))
        stacks[stack] = stacks.get(stack, 0) + count
    return stacks


def matching(stacks, pattern):
    return {stack: count for stack, count in stacks.items() if re.search(pattern, stack)}


def total(stacks):
    return sum(stacks.values())


def assert_share(stacks, pattern, share=0.99, at_least=10):
    """There are enough samples, and this share of them matches. One stray sample is always allowed."""
    others = {stack[:300]: count for stack, count in stacks.items() if not re.search(pattern, stack)}
    assert total(stacks) >= at_least, [(stack[:300], count) for stack, count in stacks.items()]
    assert total(stacks) - total(matching(stacks, pattern)) <= max(1, (1 - share) * total(stacks)), others
