"""hwpmc logs and the call graphs of pmcstat -G."""
import re
from collections import Counter

import pytest
from harness import PROGRAMS, cairn, compile_program, corpus, corpus_names, folded, info, rows, run, tool
from pmclog_writer import KERNEL, NEW, OLD, WITH_BASES, Log

NODE = re.compile(r"( *)[\d.]+%  \[(\d+)\] +(.+?)(?: @ (.*))?")
SECTION = re.compile(r"@ (.*) \[(\d+) samples\]")


def tree_of(text):
    """{(event, (name, image), ...): count}, with the sections of one event added up."""
    counts, path, image = Counter(), [], None
    for line in text.split("\n"):
        if section := SECTION.fullmatch(line):
            path = [section[1]]
        elif node := NODE.fullmatch(line):
            image = node[4] or image
            path[len(node[1]) + 1:] = [(node[3], image)]
            counts[tuple(path)] += int(node[2])
    return counts


def counts_by_depth(tree):
    depths = Counter()
    for path, count in tree.items():
        depths[len(path) - 1] += count
    return depths


def graph_text(path):
    return path.read_bytes().replace(b"\xe8\x03", rb"\xe8\x03").decode()


def to_graph(*arguments, **options):
    return cairn("convert", "--to", "pmcstat", *arguments, **options).stdout


def samples_by_metric(*arguments):
    return {metric["name"]: metric["samples"] for metric in info(*arguments)["metrics"]}


@pytest.mark.parametrize("name", corpus_names("pmcstat/*.pmclog"))
def test_a_log_agrees_with_its_published_graph(name):
    log = corpus(name)
    published = tree_of(graph_text(log.with_suffix(".graph")))
    expected = counts_by_depth(published)
    event = next(iter(published))[0]
    assert samples_by_metric(log, "--event-name", event) == {event: expected[1]}
    # pmcstat leaves out the unmapped address that ends two chains of the old log.
    surplus = counts_by_depth(tree_of(to_graph(log, "--max-depth", 16)))
    surplus.subtract(expected)
    assert min(surplus.values()) == 0 and sum(surplus.values()) == (2 if "v3-" in name else 0)
    whole = cairn("convert", "--to", "pmcstat", log)
    assert max(counts_by_depth(tree_of(whole.stdout))) > 16
    assert "callchaindepth" not in whole.stderr


@pytest.mark.parametrize("name", [name for name in corpus_names("pmcstat/*.graph") if "-cut-" not in name])
def test_a_graph_written_again_is_the_same_tree(name):
    assert tree_of(to_graph(corpus(name))) == tree_of(graph_text(corpus(name)))


GRAPH = """\
@ cycles [200 samples]

75.00%  [150]      copy_block @ /lib/libdemo.so.1
 80.00%  [120]       load_file @ /usr/bin/demo
  100.0%  [120]        main
 13.33%  [20]        grow_buffer @ /lib/libdemo.so.1
  100.0%  [20]         main @ /usr/bin/demo
 04.00%  [6]         0x2041f7

25.00%  [50]       zero_page @ /boot/kernel/kernel
 100.0%  [50]        handle_fault

"""
STACKS = {"main;load_file;copy_block": 120, "main;grow_buffer;copy_block": 20, "0x2041f7;copy_block": 6,
          "copy_block": 4, "handle_fault;zero_page": 50}


def test_chains_that_end_at_an_inner_node_are_kept():
    assert folded("-", input=GRAPH) == STACKS
    assert rows("-", input=GRAPH)["0x2041f7"]["module"] == "demo"
    assert rows("-", input=GRAPH)["handle_fault"]["kind"] == "kernel"


def test_the_layout_is_pmcstats_to_the_byte():
    assert to_graph("-", input=GRAPH) == GRAPH


def test_a_graph_as_people_save_it():
    statistics = "CONVERSION STATISTICS:\n #exec/elf 1\n #samples/total 200\n"
    text = "\ufeffrun of Monday\n" + GRAPH + statistics
    result = cairn("convert", "--to", "pmcstat", "-", input=text.replace("\n", "\r\n"))
    assert result.stdout == GRAPH
    assert "skipped 1 line" in result.stderr


def test_a_cut_graph_gives_what_is_there():
    result = cairn("convert", "--to", "folded", "-", input=GRAPH[:GRAPH.index("grow_buffer") + 4])
    assert "cut short" in result.stderr
    assert result.stdout == "[truncated];copy_block 30\n[truncated];main;load_file;copy_block 120\n"
    assert info(corpus("pmcstat/fbsd15-cut-short.graph"))["samples"] == 19955


@pytest.mark.parametrize("old, new, message", [
    ("[120]        main", "[121]        main", ":5: the counts at this depth add up to more"),
    ("  100.0%  [120]", "    100.0%  [120]", ":5: the line is indented by 4"),
])
def test_a_graph_that_is_no_tree(old, new, message):
    assert message in cairn("info", "-", input=GRAPH.replace(old, new), status=1).stderr


class Image:
    """An ELF file below the sysroot, and where its code lies."""

    def __init__(self, root, path, prefix, *flags):
        self.path = path
        file = root / path[1:]
        file.parent.mkdir(parents=True, exist_ok=True)
        compile_program(file, PROGRAMS / "freebsd_image.c", f"-DPREFIX={prefix}", "-nostdlib",
                        "-fcf-protection=none", *flags)
        listing = run(tool("readelf"), "-Wls", file).stdout
        symbols = {name: int(value, 16) for value, name in re.findall(rf": (\w+) .* {prefix}_(\w+)", listing)}
        self.entry = self.inlined = symbols["leaf"]
        self.leaf, self.outer = symbols["leaf"] + 40, symbols["outer"] + 8
        text = re.search(r"LOAD +\w+ (\w+) .* R E", listing)
        self.text = int(text[1], 16) & ~0xfff if text else 0

    def chain(self, bias):
        return [self.leaf + bias, self.outer + bias]


class System:
    def __init__(self, root, address_size):
        tool("ld.lld")
        self.root = root
        self.kernel_base = 0xffffffff80200000 if address_size == 8 else 0xc0400000
        self.module_base = self.kernel_base + 0x2000040
        common = [f"-m{address_size * 8}", "-fuse-ld=lld"]
        self.kernel = Image(root, "/boot/kernel/kernel", "kernel", *common, "-static", "-fno-pic",
                            f"-Wl,--image-base={self.kernel_base:#x},-ekernel_leaf")
        self.module = Image(root, "/boot/kernel/pf.ko", "pf", common[0], "-c")
        self.library = Image(root, "/lib/libz.so.6", "lib", *common, "-shared", "-fPIC")
        self.linker = Image(root, "/libexec/ld.so.9", "rtld", *common, "-shared", "-fPIC", "-Wl,-ertld_leaf")
        self.pie = Image(root, "/bin/pie", "pie", *common, "-pie", "-fPIE",
                         "-Wl,-epie_leaf,--dynamic-linker=/libexec/ld.so.9")
        self.fixed = Image(root, "/bin/fixed", "fixed", *common, "-no-pie", root / "lib/libz.so.6",
                           "-Wl,-efixed_leaf,--dynamic-linker=/libexec/ld.so.9")


@pytest.fixture(scope="module")
def systems(tmp_path_factory):
    return {size: System(tmp_path_factory.mktemp("sysroot"), size) for size in (4, 8)}


PIE_BASE, LIBRARY_BASE, LINKER_BASE = 0x1021000, 0x28400000, 0x28000000


def start_log(system, *shape):
    """With the kernel, a module, and process 10 running the PIE."""
    log = Log(*shape)
    log.allocate(1, 0x10001)
    for image, start in (system.kernel, system.kernel_base), (system.module, system.module_base):
        log.map_in(KERNEL, start, image.path if log.major == WITH_BASES else image.path.split("/")[-1])
    log.map_in(10, PIE_BASE + system.pie.text, system.pie.path)
    log.map_in(10, LIBRARY_BASE + system.library.text, system.library.path)
    return log


def functions_of(log, path, *options):
    """The folded stacks without the thread's name."""
    stacks = Counter()
    for stack, count in folded(log.write(path), "--mark-kernel", *options).items():
        stacks[re.sub(r"^(pie|fixed|kernel);", "", stack)] += count
    return stacks


@pytest.mark.parametrize("major, address_size, order", [
    (OLD, 8, "<"), (OLD, 4, "<"), (OLD, 4, ">"), (NEW, 8, "<"), (NEW, 4, "<"),
    (WITH_BASES, 8, "<"), (WITH_BASES, 4, "<"), (WITH_BASES, 8, ">")])
def test_names_through_fork_exec_and_unmap(systems, tmp_path, major, address_size, order):
    system = systems[address_size]
    log = start_log(system, major, address_size, order)
    in_library = [system.library.inlined + LIBRARY_BASE, system.pie.outer + PIE_BASE]
    log.sample(10, in_library)
    log.sample(0, [system.module.leaf + system.module_base, system.kernel.outer], user=False)
    log.sample(10, system.kernel.chain(0) + system.pie.chain(PIE_BASE), user=False)
    log.fork(10, 11)
    log.map_out(10, LIBRARY_BASE, LIBRARY_BASE + 0x10000)
    log.sample(10, in_library)
    log.sample(11, in_library)
    log.exec(11, system.fixed.path, linker_base=LINKER_BASE, entry=LINKER_BASE + system.linker.entry)
    log.sample(11, system.linker.chain(LINKER_BASE))
    log.sample(11, system.pie.chain(PIE_BASE))
    log.exit(11)
    log.sample(11, system.fixed.chain(0))
    assert functions_of(log, tmp_path / "log", "--sysroot", system.root) == {
        "pie_outer;lib_leaf;lib_inlined": 2,
        "kernel_outer_[k];pf_leaf_[k]": 1,
        "pie_outer;pie_leaf;kernel_outer_[k];kernel_leaf_[k]": 1,
        "pie_outer;[unknown]": 1,
        "rtld_outer;rtld_leaf": 1,
        "[unknown];[unknown]": 1,
        "fixed_outer;fixed_leaf": 1,
    }


def test_a_sample_that_is_logged_after_the_exec_that_followed_it(systems, tmp_path):
    system = systems[8]
    log = start_log(system)
    log.sample(10, system.library.chain(LIBRARY_BASE))
    log.exec(10, system.pie.path, linker_base=LINKER_BASE, program_base=LIBRARY_BASE)
    log.sample(10, system.pie.chain(LIBRARY_BASE))
    log.records[-3:-1] = log.records[-2], log.records[-3]
    assert functions_of(log, tmp_path / "log", "--sysroot", system.root) == {
        "lib_outer;lib_leaf": 1, "pie_outer;pie_leaf": 1}


@pytest.mark.parametrize("major", [OLD, WITH_BASES])
def test_kernel_dir(systems, tmp_path, major):
    system = systems[8]
    log = start_log(system, major)
    log.sample(0, [system.module.leaf + system.module_base, system.kernel.outer], user=False)
    folder, below = system.root / "boot/kernel", ["--sysroot", system.root / "boot"]
    for options in [folder], [folder, *below], ["/kernel/", *below]:
        assert functions_of(log, tmp_path / "log", "--kernel-dir", *options) == {
            "kernel_outer_[k];pf_leaf_[k]": 1}


@pytest.mark.parametrize("major", [OLD, WITH_BASES])
def test_counters_of_one_event_are_one_metric(tmp_path, major):
    log = Log(major)
    for allocation in (1, 0x6a), (2, 0x6a), (3, 9, "CLOCK.HARD"), (4, 7), (5, 8):
        log.allocate(*allocation)
    for counter in 1, 2, 2, 3, 4, 4:
        log.sample(10, [0x1000], counter=counter)
    path = log.write(tmp_path / "log")
    assert samples_by_metric(path) == {"event-0x6a": 3, "CLOCK.HARD": 1, "event-0x7": 2, "event-0x8": 0}
    assert samples_by_metric(path, "--event-name", "cycles", "--event-name", "misses") == {
        "cycles": 3, "CLOCK.HARD": 1, "misses": 2, "event-0x8": 0}
    assert SECTION.findall(to_graph(path))[:3] == [
        ("event-0x6a", "3"), ("CLOCK.HARD", "1"), ("event-0x7", "2")]


def test_threads_times_and_long_chains(tmp_path):
    log = Log()
    log.allocate(1, 1)
    log.name_thread(10, 100200, "worker")
    log.sample(10, range(0x1000, 0x1000 + 700), tid=100200)
    log.sample(10, [0x1000], tid=100200)
    path = log.write(tmp_path / "log")
    assert folded(path, "--per-thread", "--time", "..0.5ms") == {"worker-10/100200" + ";[unknown]" * 700: 1}


def log_with_depths(path, depths):
    log = Log()
    log.allocate(1, 1)
    for depth in depths:
        log.sample(10, range(0x1000, 0x1000 + depth))
    return log.write(path)


@pytest.mark.parametrize("limit", [8, 32, 127])
def test_chains_that_pile_up_get_the_remedy(tmp_path, limit):
    log = log_with_depths(tmp_path / "log", [min(depth, limit) for depth in range(1, 2 * limit)])
    for message in cairn("info", log).stderr, cairn("info", "-", input=to_graph(log)).stderr:
        assert f"exactly {limit} frames; the kernel cut them" in message
        assert "kern.hwpmc.callchaindepth" in message and "-z" in message


@pytest.mark.parametrize("depths", [[3, 5] + [11] * 50, range(1, 33)])
def test_chains_that_are_merely_deep_get_no_hint(tmp_path, depths):
    assert "callchaindepth" not in cairn("info", log_with_depths(tmp_path / "log", depths)).stderr


@pytest.mark.parametrize("depth", [126, 127, 128])
def test_the_hint_for_perf(depth):
    frames = "".join(f"\t{0x1000 + i:x} f{i} (/bin/x)\n" for i in range(depth))
    message = cairn("info", "-", input=f"x 1 1.0: 1 cycles:\n{frames}\n").stderr
    assert ("kernel.perf_event_max_stack" in message) == (depth == 127)


@pytest.mark.parametrize("damage, message", [
    (lambda data: data[:-5], "cut short in the record at byte 200"),
    (lambda data: data[:200] + bytes(48), "no record starts at byte 200")])
def test_a_log_that_ends_badly(tmp_path, damage, message):
    path = log_with_depths(tmp_path / "log", [2, 2])
    path.write_bytes(damage(path.read_bytes()))
    assert message in cairn("info", path).stderr
    assert info(path)["samples"] == 1


@pytest.mark.parametrize("major", [2, 6, 11])
def test_an_unknown_version_is_named(tmp_path, major):
    assert f"version {major}.1.0" in cairn("info", Log(major).write(tmp_path / "log"), status=1).stderr
