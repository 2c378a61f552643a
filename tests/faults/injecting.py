"""Faults, injected into a real installation while a run is held at a seeded statement."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import requests

from tests.deployment import PASSWORD, Deployment
from tests.faults.office import DATABASE_FAULTS, JOBS, Office
from tests.servers import Postgres, Redis, wait_until

LEASE_SECONDS = 4
_WORKERS = ("worker", "worker 2")


@dataclass
class Held:
    """The process that the tripwire holds, and its run."""

    pid: int
    run: int
    where: str


class Injector:
    """Give `postgres` and `redis` for production, and `volume` if the data is on a small one."""

    def __init__(
        self,
        site: Deployment,
        scratch: Path,
        seed: int,
        *,
        postgres: Postgres | None = None,
        redis: Redis | None = None,
        volume: Path | None = None,
        patience: float = 120,
    ) -> None:
        self.site, self.scratch, self.office = site, scratch, Office(site, scratch)
        self.postgres, self.redis, self.volume = postgres, redis, volume
        self.random, self.patience = random.Random(seed), patience
        self.faults: dict[str, Callable[[Held], None]] = {
            "kill the worker": self._kill_worker,
            "pause the worker": self._pause_worker,
            "deliver twice": self._deliver_twice,
            "two publishers": self._publish_meanwhile,
        }
        if postgres:
            self.faults |= {
                "kill the pool's child": lambda held: os.kill(held.pid, signal.SIGKILL),
                "restart Redis": self._restart_redis,
                "restart PostgreSQL, fast": lambda _: self._restart_postgres("fast"),
                "restart PostgreSQL, immediate": lambda _: self._restart_postgres("immediate"),
            }
        else:
            self.faults["kill the server"] = self._kill_server
        if volume:
            self.faults["fill the volume"] = self._fill_volume

    @contextmanager
    def running(self) -> Iterator[None]:
        """Start the installation and its readers. At the end, audit it."""
        self.site.logs = self.scratch
        self.site.environment |= {
            "DJANGO_SETTINGS_MODULE": "tests.faults.tripwire",
            "TRIPWIRE": str(self.scratch),
            "GRADCAST_LEASE_SECONDS": str(LEASE_SECONDS),
        }
        self.site.make_admin()
        if self.postgres:
            self.site.start_services(*_WORKERS, "scheduler", "web")
        else:
            self.site.serve()
        self.office.open()
        self._browser = requests.Session()
        self._browser.trust_env = False
        self._browser.get(f"{self.site.url}/sign-in/")
        assert self._post("sign-in/", {"username": "admin", "password": PASSWORD}).is_redirect
        with self.office.being_read():
            yield
        self.office.audit()
        once = set(Counter(self._notes("executions")).values()) == {1}
        self.office.expect(once, "an attempt was executed twice")

    def plan(self, count: int) -> list[tuple[str, str]]:
        """Every fault on every kind of work, shuffled, and again until there are enough."""
        pairs = [(fault, work) for fault in self.faults for work in JOBS]
        rounds = range(count // len(pairs) + 1)
        return [pair for _ in rounds for pair in self.random.sample(pairs, len(pairs))][:count]

    def inject(self, fault: str, work: str) -> Held:
        """Start one run of each kind, hit one, and wait for all. Raises unless the fault hits."""
        length = int(self._notes(f"lengths of {JOBS[work]}")[-1])
        # A quarter are aimed past the end, and so land between the last statement and COMMIT.
        # Held there, a run cannot renew its lease, and would not keep a publisher waiting.
        furthest = length // 2 if fault == "two publishers" else length * 4 // 3
        statement = self.random.randint(1, furthest)
        draft = self.scratch / "arming"
        draft.write_text(json.dumps({"statement": statement, "writing": fault == "two publishers"}))
        # On SQLite a held transaction would keep out the requests that start the others.
        for other in self.random.sample(sorted(JOBS.keys() - {work}), len(JOBS) - 1):
            self.office.start(other)
        draft.rename(self.scratch / f"armed for {JOBS[work]}")
        self.office.start(work)
        self._wait((self.scratch / "held").exists, "the tripwire")
        held = Held(**json.loads((self.scratch / "held").read_text()))
        try:
            self.office.read_by_sql()
            self.office.read_forecasts()
            if self.postgres:  # An export is logged, so on SQLite it waits for the held writer.
                self.office.read_export()
            assert self.office.state(held.run) == "running", "The run is not under way."
            self.faults[fault](held)
        finally:
            self._release()
        self._wait(lambda: not self.office.runs_in("queued", "running"), "every run to end")
        return held

    def _release(self) -> None:
        (self.scratch / "held").unlink(missing_ok=True)

    def _notes(self, name: str) -> list[str]:
        return (self.scratch / name).read_text().splitlines()

    def _wait(self, condition: Callable[[], Any], what: str) -> None:
        def look() -> Any:
            time.sleep(0.1)
            with suppress(*DATABASE_FAULTS):
                return condition()

        wait_until(look, what, self.patience)

    def _kill_worker(self, held: Held) -> None:
        if not self.postgres:
            os.kill(held.pid, signal.SIGKILL)
            return
        group = os.getpgid(held.pid)
        (name,) = (each for each in _WORKERS if self.site.processes[each].pid == group)
        self.site.kill(name)
        self.site.start_services(name)

    def _kill_server(self, held: Held) -> None:
        self.site.kill("serve")
        self.site.serve()

    def _pause_worker(self, held: Held) -> None:
        """Another worker must finish the run: the second one, or this one's replacement."""
        group = os.getpgid(held.pid)
        os.killpg(group, signal.SIGSTOP)
        try:
            self._wait(lambda: self.office.state(held.run) == "succeeded", "a takeover")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(group, signal.SIGCONT)
        self._release()
        if self.postgres:
            self._wait(lambda: f"{held.run} {held.pid}" in self._notes("returns"), "it to finish")

    def _deliver_twice(self, held: Held) -> None:
        """Once more while the run is held, and once more after it has ended."""
        from celery import Celery

        queue = str(self.site.home / "queue")
        folders = dict.fromkeys(["data_folder_in", "data_folder_out"], queue)
        folders["control_folder"] = f"{queue}/control"
        url = self.redis.url if self.redis else "filesystem://localhost"
        with Celery(fixups=set(), set_as_current=False) as app:

            def send() -> Any:
                with app.connection_for_write(url, transport_options=folders) as broker:
                    app.send_task(
                        "gradcast.execute_run", [held.run], queue="gradcast", connection=broker
                    )

            def deliveries() -> int:
                return self._notes("deliveries").count(str(held.run))

            before = deliveries()
            send()
            if self.postgres:
                # A worker with no free process may take a message and keep it for later.
                self._wait(lambda: deliveries() > before or send(), "the second delivery")
            self._release()
            self._wait(lambda: self.office.state(held.run) == "succeeded", "the run")
            send()
            self._wait(lambda: deliveries() >= before + 2, "the third delivery")

    def _publish_meanwhile(self, held: Held) -> None:
        """A command and a worker both publish, while the held run writes for over a lease."""
        command = self.site.command_line("train", "--algorithm", "id3", "--publish")
        self.site.start("publisher", command)
        if self.postgres:
            self.office.start("publish")
            waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
            commands = "SELECT 1 FROM gradcast_run WHERE state = 'running' AND progress > 0.8"
            self._wait(lambda: self.office.query(f"{commands} AND max_attempts = 1"), "the command")
            self._wait(lambda: len(self.office.query(waiting)) >= 2, "both to ask for the lock")
        time.sleep(LEASE_SECONDS + 1)
        self.office.expect(self.site.processes["publisher"].poll() is None, "writers overlapped")
        self._release()
        status = self.site.processes["publisher"].wait(self.patience)
        self.site.processes.pop("publisher")
        self.office.expect(status == 0, "a command failed because it had to wait")

    def _restart_redis(self, held: Held) -> None:
        assert self.redis
        self.redis.stop()
        self.office.start(self.random.choice(list(JOBS)))
        self.redis.start()

    def _restart_postgres(self, mode: str) -> None:
        assert self.postgres
        self.postgres.stop(mode)
        try:
            self._release()
            self._expect_clear_messages(self.office.grades(), "database cannot be used")
        finally:
            self.postgres.start()

    def _fill_volume(self, held: Held) -> None:
        assert self.volume
        ballast, large = self.volume / "ballast", self.scratch / "large.csv"
        # Larger than any room that the database has left inside its own files.
        large.write_bytes(self.random.randbytes(8 << 20))
        try:
            with ballast.open("wb", buffering=0) as file, suppress(OSError):
                while True:
                    file.write(bytes(1 << 20))
            assert not shutil.disk_usage(self.volume).free, "The volume is not full."
            self._release()
            # Where PostgreSQL has no room for its log of changes, it stops altogether.
            self._expect_clear_messages(large, "disk is full", "database cannot be used")
        finally:
            ballast.unlink()

        def is_back() -> Any:
            if self.postgres and not self.postgres.is_running():
                self.postgres.start()  # As the compose file's restart policy does.
            return self.office.query("SELECT 1")

        self._wait(is_back, "the database")

    def _post(self, path: str, fields: dict[str, str], **more: Any) -> requests.Response:
        fields = fields | {"csrfmiddlewaretoken": self._browser.cookies["csrftoken"]}
        return self._browser.post(f"{self.site.url}/{path}", fields, allow_redirects=False, **more)

    def _expect_clear_messages(self, file: Path, *messages: str) -> None:
        """Import the file through a page, the API and a command."""
        fields, files = {"kind": "grades"}, {"file": (file.name, file.read_bytes())}
        for way, path in {"a page": "imports/", "the API": "api/v1/imports/"}.items():
            answer = self._post(path, fields, files=files)
            is_clear = answer.status_code == 503 and any(each in answer.text for each in messages)
            self.office.expect(is_clear, f"{way} gave no clear message ({answer.status_code})")
        done = subprocess.run(
            self.site.command_line("import_records", "grades", file),
            env=self.site.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        is_clear = "Traceback" not in done.stderr and any(each in done.stderr for each in messages)
        self.office.expect(is_clear and done.returncode == 1, "a command gave no clear message")
