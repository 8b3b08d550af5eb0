"""Records with real LTTng, through a daemon of our own. The benchmarks use this too."""
import os
import pwd
import select
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Sequence, Union

EVENTS = "lttng_ust_cyg_profile*,lttng_ust_statedump:*,lttng_ust_lib:*,lttng_ust_dl:*"
LOSSLESS = ("--subbuf-size=1M", "--num-subbuf=4", "--blocking-timeout=inf")


class Daemon:
    """A context manager. Root's daemon would be the whole system's, so root runs everything as nobody.

    Programs to be traced go in `folder`, which that user can read. It is removed at the end.
    """

    def __enter__(self) -> "Daemon":
        self.folder = Path(tempfile.mkdtemp(prefix="cairn-lttng-"))
        self.how: dict[str, Any] = {"cwd": self.folder, "stdin": subprocess.DEVNULL}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.how.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
        self.environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder), "LTTNG_HOME": str(self.folder)}
        # With --background it returns once it is ready. Its output would hold a pipe open.
        subprocess.run(["lttng-sessiond", "--no-kernel", "--background"], env=self.environment, check=True,
                       timeout=60, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.how)
        self.process = os.pidfd_open(int((self.folder / ".lttng" / "lttng-sessiond.pid").read_text()))
        return self

    def __exit__(self, *_: object) -> None:
        signal.pidfd_send_signal(self.process, signal.SIGTERM)
        select.select([self.process], [], [], 60)
        os.close(self.process)
        shutil.rmtree(self.folder, ignore_errors=True)

    def run(self, *command: Union[str, Path], **variables: str) -> str:
        result = subprocess.run(command, env={**self.environment, **variables}, capture_output=True,
                                text=True, timeout=600, **self.how)
        assert result.returncode == 0, f"{command}: {result.returncode}\n{result.stderr}"
        return result.stdout + result.stderr

    def lttng(self, *arguments: str) -> str:
        return self.run("lttng", "--no-sessiond", *arguments)

    def record(self, name: str, command: Sequence[Union[str, Path]],
               helpers: Sequence[str] = ("cyg-profile",),
               channel: Sequence[str] = LOSSLESS, events: str = EVENTS,
               contexts: Sequence[str] = ("vpid", "vtid", "procname")) -> Path:
        """Gives the session's folder."""
        self.lttng("create", name, f"--output={self.folder / name}")
        self.lttng("enable-channel", "-u", *channel, "calls")
        self.lttng("add-context", "-u", "-c", "calls", *(f"--type={context}" for context in contexts))
        self.lttng("enable-event", "-u", "-c", "calls", events)
        self.lttng("start")
        self.run(*command, LTTNG_UST_ALLOW_BLOCKING="1", LTTNG_UST_REGISTER_TIMEOUT="-1",
                 LD_PRELOAD=":".join(f"liblttng-ust-{helper}.so" for helper in helpers))
        self.lttng("destroy")
        return self.folder / name
