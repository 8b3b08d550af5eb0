"""Private redis and PostgreSQL servers on loopback, for the tests and the benchmarks."""
import contextlib
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

POSTGRES_BIN = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path("/usr/bin"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


@contextlib.contextmanager
def serving(command, is_ready, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as server:
        try:
            while subprocess.run(is_ready, capture_output=True).returncode:
                assert server.poll() is None, f"{command[0]} ended"
                time.sleep(0.05)
            yield server.pid
        finally:
            server.terminate()


@contextlib.contextmanager
def redis(prefix=()):
    """Gives the server's pid, and the command that loads it."""
    port = free_port()
    address = ["-h", "127.0.0.1", "-p", port]
    with tempfile.TemporaryDirectory() as folder:
        with serving([*prefix, "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""],
                     ["redis-cli", *address, "ping"], cwd=folder) as pid:
            yield pid, ["redis-benchmark", *address, "-q", "-t", "set,get", "-P", "4"]


@contextlib.contextmanager
def postgres():
    """Likewise. PostgreSQL refuses to run as root."""
    port = free_port()
    address = ["-h", "127.0.0.1", "-p", port, "-U", "cairn"]
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        subprocess.run([POSTGRES_BIN / "initdb", "--no-sync", "--no-locale", "-A", "trust", "-U", "cairn",
                        "data"], cwd=folder, check=True, capture_output=True, **user)
        with serving([POSTGRES_BIN / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", port, "-k", ""],
                     [POSTGRES_BIN / "pg_isready", *address, "-d", "postgres"], cwd=folder, **user) as pid:
            pgbench = [str(POSTGRES_BIN / "pgbench"), *address, "postgres"]
            subprocess.run([*pgbench, "-i"], check=True, capture_output=True)
            yield pid, [*pgbench, "-c", "2"]
