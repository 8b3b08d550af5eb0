"""What every version of HotSpot must show."""
import functools
from pathlib import Path

from harness import compile_program, folded, info, run, tool
from plugins import Plugins
from recording import open_folder
from tracebacks import assert_lines, assert_matches_tracebacks, public_program, record_paths

EXACT_LINES = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"]
TIERS = {"interpreted": ["-Xint"], "tiered": [], "optimized": ["-Xbatch", "-XX:CompileThresholdScaling=0.05"]}


@functools.cache
def java_classes():
    """A folder with the test programs, and their native library."""
    folder, javac = open_folder(), Path(tool("javac")).resolve()
    run(javac, "-J-XX:TieredStopAtLevel=1", "-d", folder, public_program("Paths.java"),
        public_program("Unloading.java"))
    headers = javac.parents[1] / "include"
    compile_program(folder / "paths.so", public_program("paths_jni.c"), "-shared", "-fPIC",
                    "-fno-optimize-sibling-calls", f"-I{headers}", f"-I{headers / 'linux'}")
    return folder


def check_paths(java, engine, flags):
    classes = java_classes()
    recorded = record_paths(java, *flags, "-cp", classes, "Paths", 0.05, classes / "paths.so", engine=engine)
    share = assert_matches_tracebacks(recorded, spin="Paths.spin", rename=unmount)
    if "-Xint" in flags or EXACT_LINES[1] in flags:
        assert_lines(recorded, "Paths.java")
    mixed = folded(recorded.profile)
    assert any(";Paths.callBack;Java_Paths_callBack;call_java;Paths.fromNative;Paths.spin" in stack for stack in mixed)
    assert any(";JavaCalls::call_helper;Paths.main;Paths.takePaths;Paths.byHandle;" in stack for stack in mixed)
    assert "-Xint" in flags or any("CompileBroker::" in stack for stack in mixed)
    assert "HotSpot" in str(info(recorded.profile)) and "no names" not in recorded.messages
    return share


def unmount(stack):
    """A virtual thread's trace leaves out its carrier, and has the frames that are not mounted."""
    if "Paths.onVirtualThread" not in stack or "[truncated]" in stack:
        return stack
    assert stack[0] == "java.lang.VirtualThread.run" or (
        stack[0] == "java.util.concurrent.ForkJoinWorkerThread.run" and "jdk.internal.vm.Continuation.run" in stack)
    return stack[stack.index("Paths.onVirtualThread"):]


def check_unloading(java):
    """No sample has another's name, and it lacks its own only if the class came or went unwatched."""
    plugins = Plugins(java, "-Xbatch", "-cp", java_classes(), "Unloading")
    plugins.take_turns(6)
    with plugins.unwatched():
        plugins.replace(8)
        plugins.run(8)
        plugins.order("d")
    for own, is_watched, names in plugins.names():
        assert names == {own} or not (names or is_watched), (own, names)
