"""Throwaway PostgreSQL and Redis servers on loopback, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

import psycopg2


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_until(condition: Callable[[], Any], what: str, seconds: float = 90) -> Any:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if result := condition():
            return result
        time.sleep(0.05)
    raise TimeoutError(f"Gave up waiting for {what}.")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def small_volume(folder: Path, megabytes: int) -> Iterator[bool]:
    """Mount a tmpfs on a new folder. Says whether this user may."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", str(folder)]
    is_mounted = not subprocess.run(mount, capture_output=True, check=False).returncode
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


class Postgres:
    def __init__(self, *, durable: bool = False, within: Path | None = None) -> None:
        self.port, self._durable, self._within = free_port(), durable, within

    @staticmethod
    def programs() -> Path | None:
        found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
        return next((Path(each).resolve().parent for each in found if each), None)

    def __enter__(self) -> Self:
        self._folder = Path(tempfile.mkdtemp(prefix="gradcast-postgres-", dir=self._within))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-U", "gradcast", "-A", "trust", "-E", "UTF8", "--locale=C", "-N")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_running():
            self.stop("immediate")
        shutil.rmtree(self._folder)

    def start(self) -> None:
        options = f"-p {self.port} -h 127.0.0.1 -k '' {'' if self._durable else '-F'}"
        self._run("pg_ctl", "start", "-w", "-o", options, "-l", "log")

    def stop(self, mode: str) -> None:
        self._run("pg_ctl", "stop", "-m", mode)

    def is_running(self) -> bool:
        return (self._folder / "data" / "postmaster.pid").exists()

    def url(self, database: str = "postgres") -> str:
        return f"postgres://gradcast@127.0.0.1:{self.port}/{database}"

    def new_database(self, like: str = "template1") -> str:
        """A copy of another database, given by name or URL."""
        name = f"gradcast_{uuid.uuid4().hex}"
        with closing(psycopg2.connect(self.url())) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name} TEMPLATE {like.split('/')[-1]}")
        return self.url(name)

    def _run(self, program: str, *arguments: str) -> None:
        command = [f"{self.programs()}/{program}", "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


class Redis:
    """Keeps nothing on disk, so that stopping it loses its messages."""

    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self) -> None:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port), "Redis")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
