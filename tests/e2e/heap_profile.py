"""Recording the heap in tests."""
import functools

from harness import PROGRAMS, compile_program, folded
from recording import Recording, open_folder

EXACT = ["--heap", "--heap-interval", 1]


@functools.cache
def heap_program(source, *flags):
    """Built once, where every user can run it."""
    return compile_program(open_folder() / source.split(".")[0], PROGRAMS / "heap" / source, "-pthread", *flags,
                           compiler="g++" if source.endswith(".cpp") else "gcc")


def record_heap(*command, options=EXACT, engine="perf", status=0, **process_options):
    """Without privileges, unless the engine is bpf. Gives the finished Recording."""
    recording = Recording(*options, "--", *command, engine=engine, **process_options)
    recording.finish(status)
    return recording


def by_function(profile, metric, *options):
    """The metric's self cost in each function that has any."""
    costs = {}
    for stack, weight in folded(profile, "--metric", metric, *options).items():
        name = stack.rpartition(";")[2]
        costs[name] = costs.get(name, 0) + weight
    return costs
