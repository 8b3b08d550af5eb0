"""A Debian kernel and its programs under QEMU, which the tests drive from outside, where compilers are fast."""
import itertools
import select
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from harness import ROOT, run, tool

# The clocks and counters follow the instructions, at 2^this nanoseconds and cycles each. So the load on the host
# does not show, and arm64 has an `instructions` event. There is one CPU, as several would take turns on that clock.
NANOSECONDS_SHIFT = 1
# The emulator with its options, and those of the kernel.
BOARDS = {"arm64": (["qemu-system-aarch64", "-M", "virt", "-cpu", "max,pauth-impdef=on"], "console=ttyAMA0"),
          "amd64": (["qemu-system-x86_64", "-M", "q35", "-cpu", "Nehalem"], "console=ttyS0 preempt=full")}
# In the order of their loading. A kernel has some of them built in.
MODULES = ["virtio_ring", "virtio", "virtio_pci_modern_dev", "virtio_pci_legacy_dev", "virtio_pci", "netfs", "fscache",
           "9pnet", "9pnet_virtio", "9p"]

# It runs each script whose path comes over the console, and answers with the exit status.
INIT = """#!/busybox sh
for module in {modules}; do /busybox insmod /$module; done
/busybox mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,cache=loose,ro root /root
cd /root
/busybox mount -t proc proc proc
/busybox mount -t sysfs sysfs sys
/busybox mount -t devtmpfs dev dev
/busybox mount -t tmpfs tmp tmp
/busybox mkdir -p .{folder}
/busybox mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,cache=mmap folder .{folder}
/busybox stty -echo
exec /busybox switch_root . /bin/sh -c 'echo "status 0"; while read -r script; do
    sh $script </dev/null >$script.out 2>$script.err; echo "status $?"; done'
"""
_scripts = itertools.count()


def _initrd(root, folder, work):
    shutil.copy(root / "bin" / "busybox", work)
    modules = [path for module in MODULES for path in (root / "lib" / "modules").rglob(f"{module}.ko*")]
    for module in modules:
        shutil.copy(module, work)
    (work / "root").mkdir()
    (work / "init").write_text(INIT.format(modules=" ".join(module.name for module in modules), folder=folder))
    (work / "init").chmod(0o755)
    names = "\n".join(path.name for path in work.iterdir()).encode()
    archive = run(tool("cpio"), "--create", "--format=newc", input=names, text=False, cwd=work).stdout
    (work / "initrd").write_bytes(archive)
    return work / "initrd"


class Machine:
    """`folder` has the same path inside and outside. `root` is the rest of the machine's files."""

    def __init__(self, architecture, root, folder):
        self.root, self.folder = root, Path(folder)
        (emulator, *board), settings = BOARDS[architecture]
        self._work = tempfile.TemporaryDirectory()
        self._qemu = subprocess.Popen(
            [tool(emulator), *board, "-m", "3G", "-icount", f"shift={NANOSECONDS_SHIFT}",
             "-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot",
             "-kernel", next(itertools.chain(root.glob("boot/vmlinuz-*"), root.glob("lib/modules/*/vmlinuz"))),
             "-initrd", _initrd(self.root, self.folder, Path(self._work.name)),
             "-append", f"{settings} quiet panic=-1 cryptomgr.notests",
             "-virtfs", f"local,path={self.root},mount_tag=root,security_model=none,readonly=on",
             "-virtfs", f"local,path={self.folder},mount_tag=folder,security_model=none"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, cwd=ROOT)
        self._await_status(timeout=600)

    def close(self):
        if self._qemu.returncode is None:
            self._qemu.kill()
            self._qemu.communicate()
        self._work.cleanup()

    def _await_status(self, timeout):
        deadline, console = time.monotonic() + timeout, []
        while select.select([self._qemu.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
            line = self._qemu.stdout.readline().decode(errors="replace")
            if not line:
                break
            if line.startswith("status "):
                return int(line.split()[1])
            console.append(line)
        raise AssertionError("the machine does not answer:\n" + "".join(console))

    def shell(self, script, status=0, timeout=900):
        """Runs a script as root in the shared folder, and asserts its exit status unless that is None."""
        path = self.folder / f"script-{next(_scripts)}"
        path.write_text(f"export PATH={self.folder}:/usr/bin:/bin:/usr/sbin:/sbin\ncd {self.folder}\n{script}\n")
        self._qemu.stdin.write(f"{path}\n".encode())
        result = subprocess.CompletedProcess(script, self._await_status(timeout), Path(f"{path}.out").read_text(),
                                             Path(f"{path}.err").read_text())
        assert status is None or result.returncode == status, f"{script}: {result.returncode}\n{result.stderr}"
        return result

    def run(self, *command, **options):
        return self.shell(shlex.join(str(word) for word in command), **options)
