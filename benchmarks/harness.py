"""What the benchmarks share: fresh installations, and timing a whole command."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

from tests.deployment import Deployment
from tests.servers import Postgres

DATABASES = ["sqlite", "postgresql"]


@dataclass
class Measure:
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.megabytes:6.0f} MB"


@contextmanager
def fresh_installation(database: str) -> Iterator[Deployment]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {}
        if database == "postgresql":
            settings["DATABASE_URL"] = stack.enter_context(Postgres(durable=True)).new_database()
        yield stack.enter_context(Deployment(home, **settings))


def current_installation(**settings: str) -> Deployment:
    """The one that the environment names. Its keys also reach services in folders of their own."""
    home = Path(os.environ["GRADCAST_HOME"])
    for name in ("secret", "encryption"):
        settings[f"GRADCAST_{name.upper()}_KEY"] = (home / f"{name}.key").read_text()
    return Deployment(home, DATABASE_URL=os.environ.get("DATABASE_URL", ""), **settings)


def signed_in_browser(session: str) -> requests.Session:
    browser, csrf = requests.Session(), "a" * 32
    browser.trust_env = False
    browser.cookies.update({"sessionid": session, "csrftoken": csrf})
    browser.headers["X-CSRFToken"] = csrf
    return browser


def measure(site: Deployment, *arguments: object) -> Measure:
    """Wall time and peak memory of one `gradcast` command, from start to exit."""
    return measure_process(site, site.command_line(*arguments))


def measure_process(site: Deployment, command: list[str]) -> Measure:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        # A child's peak starts from its parent's size, so the parent is kept small: `time`.
        report = site.home / "peak"
        timed = ["/usr/bin/time", "--format=%M", f"--output={report}", *command]
        started = time.perf_counter()
        done = subprocess.run(
            timed, env=site.environment, stdout=output, stderr=errors, check=False
        )
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if done.returncode:
            raise RuntimeError(errors.read())
        return Measure(seconds, int(report.read_text()) / 1024, output.read(100_000))


@contextmanager
def stopwatch(label: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"  {label:44} {time.perf_counter() - started:6.1f} s", flush=True)
