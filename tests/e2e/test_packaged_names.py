"""Names from .dwp packages, kernel modules, and the PLT stubs of other linkers."""
import re
import struct

import pytest

import perf_writer
from harness import PROGRAMS, compile_program, folded, rows, run, tool
from symbolizing import assert_whole_chain, build_chain, code_symbols, names, symbolize

MODULE_START = 0xffffffffc0200000


@pytest.mark.parametrize("compiler, version, packer", [("gcc", 4, "dwp"), ("clang", 4, "llvm-dwp"),
                                                       ("clang", 5, "llvm-dwp")])
def test_package(tmp_path, compiler, version, packer):
    flags = ["-gsplit-dwarf", f"-gdwarf-{version}"]
    program, address = build_chain(tmp_path, *flags, compiler=compiler)
    run(tool(compiler), "-O2", "-c", *flags, PROGRAMS / "names" / "module.c", cwd=tmp_path)
    (tmp_path / "debug").mkdir()
    run(tool(packer), "-o", "debug/chain.dwp", "module.dwo", "inline_chain.dwo", cwd=tmp_path)
    (tmp_path / "inline_chain.dwo").unlink()
    assert "or a .dwp package" in symbolize(program, [address]).warnings
    assert_whole_chain(program, address, tmp_path / "debug")
    (tmp_path / "debug" / "chain.dwp").rename(tmp_path / "chain.dwp")
    assert_whole_chain(program, address)


def kernel_recording(folder, module, *addresses):
    mapping = struct.pack("<iIQQQ", -1, 0, MODULE_START, 0x10000, 0) + perf_writer.padded(str(module))
    records = [perf_writer.record(1, mapping + perf_writer.trailer(0, 0), perf_writer.IN_KERNEL)]
    records += [perf_writer.sample(1, [perf_writer.KERNEL, address], misc=perf_writer.IN_KERNEL)
                for address in addresses]
    (folder / "perf.data").write_bytes(perf_writer.pipe(records))
    return folder / "perf.data"


def frames_of(stacks):
    return sorted(stack.split(";")[-2:] for stack in stacks)


@pytest.mark.parametrize("compiler, flags", [("gcc", "-gdwarf-4"), ("gcc", "-gz"), ("clang", "-gdwarf-5")])
def test_kernel_module(tmp_path, compiler, flags):
    module = compile_program(tmp_path / "toy.ko", "-c", "-fno-pie", "-fcf-protection=none", flags,
                             PROGRAMS / "names" / "module.c", compiler=compiler)
    assert frames_of(folded(kernel_recording(tmp_path, module, MODULE_START))) == [["module_work", "helper"]]

    work, start = MODULE_START + 0x100, MODULE_START + 0x5000
    (tmp_path / "kallsyms").write_text(f"{work:x} t module_work\t[toy]\n{start:x} t module_start\t[toy]\n")
    options = [kernel_recording(tmp_path, module, work, start), "--kallsyms", tmp_path / "kallsyms"]
    assert frames_of(folded(*options)) == [["module_start", "helper"], ["module_work", "helper"]]
    assert any(name.endswith("module.c:7") for name in rows(*options, "--by", "line"))


def test_mold_stubs_are_named_like_the_others(tmp_path):
    program, _ = build_chain(tmp_path, "-fuse-ld=mold")
    stub = int(re.search(r"(\w+) t printf\$plt", run(tool("nm"), program).stdout)[1], 16)
    assert names(symbolize(program, [stub + 1]).chains[0]) == ["printf@plt"]


@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_retpoline_stubs(tmp_path, binding):
    program, _ = build_chain(tmp_path, "-fuse-ld=lld", f"-Wl,-z,retpolineplt,-z,{binding}")
    listing = run(tool("objdump"), "-d", "-j", ".plt", program).stdout
    stub = int(re.search(r"(\w+):.*%r11.*<printf", listing)[1], 16)
    thunk = int(re.search(r"(\w+):.*%r11,\(%rsp\)", listing)[1], 16)
    chains = symbolize(program, [stub, stub + 7, thunk, code_symbols(program)["main"][0]]).chains
    assert [chain[0].name for chain in chains] == ["printf@plt", "printf@plt", "retpoline@plt", "main"]
