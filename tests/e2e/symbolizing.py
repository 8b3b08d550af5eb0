"""Asking Cairn's symbolizer about addresses, through tests/tools/symbolize.c."""
from collections import namedtuple

from harness import BUILD, PROGRAMS, compile_program, run, tool

Frame = namedtuple("Frame", "name linkage_name file line")
Answers = namedtuple("Answers", "chains state warnings")


def _parse_chain(line):
    if line.startswith("?"):
        return int(line[1:], 16)
    return [Frame(*frame.rsplit("|", 3)) for frame in line.split("\t")]


def symbolize(binary, addresses, *debug_dirs, **options):
    """Each chain is a list of frames, outermost first, or for an unnamed address its function's start."""
    result = run(BUILD / "tests" / "symbolize", binary, *debug_dirs, errors="replace",
                 input="".join(f"{address:x}\n" for address in addresses), **options)
    state, _, warnings = result.stderr.partition("\n")
    return Answers([_parse_chain(line) for line in result.stdout.split("\n")[:-1]], state, warnings)


def names(chain):
    return [frame.name for frame in chain]


def code_symbols(binary):
    """{name: (address, size)}"""
    rows = (line.split() for line in run(tool("nm"), "-S", "--defined-only", binary).stdout.splitlines())
    return {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4 and row[2] in "tTW"}


def build_id(binary):
    return run(tool("readelf"), "-n", binary).stdout.split("Build ID: ")[1].split()[0]


def build_chain(folder, *flags, compiler="gcc"):
    """Builds inline_chain.c, and gives the program and the address of its innermost call."""
    run(tool(compiler), "-O2", "-g", "-fno-pie", "-c", *flags, PROGRAMS / "inline_chain.c", cwd=folder)
    program = compile_program(folder / "chain", folder / "inline_chain.o", "-no-pie", *flags,
                              compiler=compiler)
    return program, int(run(program).stdout, 16)


def split_off_debug_file(program, debug_file):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    run(tool("objcopy"), "--only-keep-debug", program, debug_file)
    run(tool("strip"), program)
    return debug_file


def assert_whole_chain(program, address, *debug_dirs, **options):
    def place(name, file):
        lines = (PROGRAMS / file).read_text().split("\n")
        line = next(number for number, text in enumerate(lines, 1) if f"/* in {name} */" in text)
        return Frame(name, "", str(PROGRAMS / file), str(line))

    chain = [place("outer", "inline_chain.c"), place("middle", "inline_chain.c"),
             place("inner", "inline_chain.h")]
    assert symbolize(program, [address], *debug_dirs, **options) == ([chain], "debug_info", "")
