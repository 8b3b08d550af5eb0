"""Names, lines and inlined frames from each kind of ELF file and debug information."""
import json
import os
import random
import re
import shutil

import pytest

from harness import EXAMPLES, PROGRAMS, compile_program, run, tool
from symbolizing import (assert_whole_chain, build_chain, build_id, code_symbols, names, split_off_debug_file,
                         symbolize)

FORMATS = ["-gdwarf-5", "-gdwarf-4", "-gdwarf-3", "-gdwarf64", "-gz", "-gsplit-dwarf",
           "-gsplit-dwarf -gdwarf-4", "-static", "-ffunction-sections -Wl,--gc-sections"]


@pytest.mark.parametrize("compiler, flags", [(c, f) for c in ("gcc", "clang") for f in FORMATS] + [
    ("gcc", "-flto"), ("gcc", "-gz=zlib-gnu"), ("gcc", "-Wl,--compress-debug-sections=zstd"),
    ("clang", "-flto -fuse-ld=lld")])
def test_known_chain(tmp_path, compiler, flags):
    assert_whole_chain(*build_chain(tmp_path, *flags.split(), compiler=compiler))


@pytest.mark.parametrize("flags", [[], ["--dwarf-5"]])
def test_dwz(tmp_path, flags):
    program, address = build_chain(tmp_path)
    run(tool("dwz"), *flags, "-m", tmp_path / "common", program, shutil.copy(program, tmp_path / "twin"))
    assert_whole_chain(program, address)
    (tmp_path / "common").unlink()
    os.mkfifo(tmp_path / "common")
    answers = symbolize(program, [address])
    assert answers.chains[0][0].name == "outer" and "common, which is missing" in answers.warnings


def test_debug_file_by_build_id(tmp_path):
    program, address = build_chain(tmp_path)
    identity = build_id(program)
    split_off_debug_file(program, tmp_path / "debug" / ".build-id" / identity[:2] / f"{identity[2:]}.debug")
    assert symbolize(program, [address]).state == "stripped"
    assert_whole_chain(program, address, tmp_path / "debug")


@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_debug_link_is_followed_only_to_the_same_build(tmp_path, identity):
    program, address = build_chain(tmp_path, f"-Wl,--build-id={identity}")
    debug_file = split_off_debug_file(program, tmp_path / ".debug" / "chain.debug")
    run(tool("objcopy"), f"--add-gnu-debuglink={debug_file}", program)
    assert_whole_chain(program, address)
    compile_program(debug_file, PROGRAMS / "inline_chain.c", "-O1", f"-Wl,--build-id={identity}")
    answers = symbolize(program, [address])
    assert answers.state == "stripped" and "another build" in answers.warnings


def test_split_file_that_is_a_fifo(tmp_path):
    program, address = build_chain(tmp_path, "-gsplit-dwarf")
    (tmp_path / "inline_chain.dwo").unlink()
    os.mkfifo(tmp_path / "inline_chain.dwo")
    answers = symbolize(program, [address])
    assert names(answers.chains[0]) == ["outer"] and "inline_chain.dwo" in answers.warnings


def test_mini_debug_info(tmp_path):
    program, address = build_chain(tmp_path, "-g0")
    run(tool("xz"), split_off_debug_file(program, tmp_path / "mini"))
    run(tool("objcopy"), "--add-section", f".gnu_debugdata={tmp_path / 'mini.xz'}", program)
    answers = symbolize(program, [address])
    assert (names(answers.chains[0]), answers.state) == (["outer"], "symbols")


def test_unnamed_addresses_know_their_function(tmp_path):
    program, _ = build_chain(tmp_path)
    start, size = code_symbols(program)["outer"]
    run(tool("strip"), program)
    assert symbolize(program, [start, start + size - 1, 16]).chains == [start, start, 0]


@pytest.mark.parametrize("flags", ["-fuse-ld=bfd", "-fuse-ld=lld", "-Wl,-z,now,-z,ibtplt"])
def test_plt_stub(tmp_path, flags):
    program, _ = build_chain(tmp_path, flags)
    stub = int(re.search(r"(\w+) <printf@plt>:", run(tool("objdump"), "-d", program).stdout)[1], 16)
    assert names(symbolize(program, [stub + 1]).chains[0]) == ["printf@plt"]


def test_a_second_public_name_in_libc_is_no_folded_function():
    libc = run(tool("gcc"), "-print-file-name=libc.so.6").stdout.strip()
    address = int(re.search(r"(\w+) \w mmap64@", run(tool("nm"), "-D", libc).stdout)[1], 16)
    assert symbolize(libc, [address]).chains[0][0].name == "mmap"


def test_public_alias():
    libc = os.path.realpath(run(tool("gcc"), "-print-file-name=libc.so.6").stdout.strip())
    table = run(tool("nm"), "-D", libc).stdout
    wanted = ["malloc", "free", "write", "puts"]
    answers = symbolize(libc, [int(re.search(rf"(\w+) . {name}@@", table)[1], 16) for name in wanted])
    assert [chain[0].name for chain in answers.chains] == wanted and answers.state == "debug_info"


def test_damaged_files_cost_only_names(tmp_path):
    program, address = build_chain(tmp_path)
    good, chance = program.read_bytes(), random.Random(1)
    for _ in range(60):
        bad = bytearray(good[:chance.randrange(len(good))] if chance.random() < 0.2 else good)
        for _ in range(12):
            bad[chance.randrange(len(bad) * 2 // 3, len(bad))] = chance.randrange(256)
        program.write_bytes(bad)
        assert len(symbolize(program, [address, address - 64]).chains) == 2


def differences_from_llvm(binary):
    """Compares each frame's file and line, and its name wherever DWARF holds the name that Cairn shows."""
    chance = random.Random(1)
    symbols = chance.choices(sorted(code_symbols(binary).values()), k=2500)
    addresses = [start + chance.randrange(size) for start, size in symbols]
    theirs = run(tool("llvm-symbolizer"), "--obj", binary, "--output-style=JSON", "--no-demangle",
                 input="".join(f"{address:#x}\n" for address in addresses)).stdout.splitlines()

    def agree(ours, other):
        # A clone counts as its function, and a constructor's or destructor's variants as one function.
        def plain(name):
            return re.sub(r"([CD])[0-5]([EI])", r"\1\2", name.split(".")[0])
        name = other["FunctionName"]
        is_qualified_by_us = not name.startswith("_Z") and ("::" in ours.name or ours.linkage_name)
        return (is_qualified_by_us or plain(ours.linkage_name or ours.name) == plain(name)) and (
            not other["Line"] or (os.path.basename(ours.file), int(ours.line)) ==
            (os.path.basename(other["FileName"]), other["Line"]))

    def without_own_parts(chain):
        # GCC describes a part that it split off a function and put back as a call from the declaration.
        return [frame for frame, callee in zip(chain, chain[1:] + [None]) if not callee or
                (frame["FunctionName"].split(".")[0], frame["Line"]) !=
                (callee["FunctionName"].split(".")[0], callee["StartLine"])]

    chains = symbolize(binary, addresses).chains
    assert sum(len(chain) > 1 for chain in chains) > 100
    expected = [without_own_parts(json.loads(line)["Symbol"][::-1]) for line in theirs]
    return [(hex(address), ours, other) for address, ours, other in zip(addresses, chains, expected)
            if len(ours) != len(other) or not all(map(agree, ours, other))]


def test_python_agrees_with_llvm():
    assert differences_from_llvm(os.path.realpath(tool("python3-dbg")))[:2] == []


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cpp_agrees_with_llvm(tmp_path, compiler):
    program = compile_program(tmp_path / "words", EXAMPLES / "words.cpp", compiler=compiler)
    assert differences_from_llvm(program)[:2] == []
    assert not [chain for chain in symbolize(program, [at for at, _ in code_symbols(program).values()]).chains
                if re.search(r"^_Z|\.(cold|isra|part|constprop)", chain[0].name)]
