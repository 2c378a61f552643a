"""A whole installation in real processes, driven from outside as its users would."""

import json
import os
import shlex
import signal
import subprocess
import sys
import urllib.request
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from tests.servers import free_port, is_listening, wait_until

ROOT = Path(__file__).resolve().parents[1]
PASSWORD = "a-password-for-tests"


class Deployment:
    """Embedded, unless `settings` name a database and a broker."""

    def __init__(self, home: Path, **settings: str) -> None:
        ours = ("GRADCAST_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.environment |= {"GRADCAST_HOME": str(home), "GRADCAST_PASSWORD": PASSWORD, **settings}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.token, self.logs = "", home
        home.mkdir(parents=True, exist_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(self.processes):
            self.kill(name)

    def command_line(self, *arguments: object) -> list[str]:
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]

    def run(self, *arguments: object, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            self.command_line(*arguments),
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done

    def make_admin(self) -> None:
        self.token = self.run("create_account", "admin", "--role", "admin").stdout.split()[-1]

    def serve(self, *options: str) -> None:
        self.start("serve", self.command_line("serve", "--port", self.port, *options))
        wait_until(lambda: is_listening(self.port), "the server", seconds=180)

    def start_services(self, *services: str, options: str = "") -> None:
        """Run services with docker-compose.yml's own commands, each with a folder of its own.

        A second copy of one is named as in "worker 2".
        """
        import yaml

        declared = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
        for service in services:
            line = declared[service.split()[0]]["command"]
            line = line.replace("0.0.0.0:8000", f"127.0.0.1:{self.port}")
            command = [sys.executable, "-m", *shlex.split(f"{line} {options}")]
            self.start(service, command, GRADCAST_HOME=str(self.home / service))
        if "web" in services:
            wait_until(lambda: is_listening(self.port), "the web service")

    def start(self, name: str, command: list[str], **settings: str) -> None:
        with (self.logs / f"{name}.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                command,
                cwd=ROOT,
                env=self.environment | settings,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def kill(self, name: str) -> None:
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def fetch(self, path: str, body: bytes | None = None, content_type: str = "") -> bytes:
        headers = {"Authorization": f"Token {self.token}", "Content-Type": content_type}
        url = path if path.startswith(self.url) else f"{self.url}/api/v1/{path}"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(url, body, headers), timeout=600) as response:
            return bytes(response.read())

    def api(self, path: str, posted: dict[str, Any] | None = None) -> Any:
        body = None if posted is None else json.dumps(posted).encode()
        return json.loads(self.fetch(path, body, "application/json"))

    def every(self, path: str | None) -> list[Any]:
        rows: list[Any] = []
        while path:
            page = self.api(path)
            rows, path = [*rows, *page["results"]], page["next"]
        return rows

    def upload(self, kind: str, file: Path, **options: str) -> Any:
        mark = uuid.uuid4().hex
        parts = {f'"{name}"': value.encode() for name, value in {"kind": kind, **options}.items()}
        parts[f'"file"; filename="{file.name}"'] = file.read_bytes()
        body = b"".join(
            f"--{mark}\r\nContent-Disposition: form-data; name={name}\r\n\r\n".encode()
            + content
            + b"\r\n"
            for name, content in parts.items()
        )
        body += f"--{mark}--\r\n".encode()
        return json.loads(self.fetch("imports/", body, f"multipart/form-data; boundary={mark}"))

    def ended(self, run: dict[str, Any]) -> Any:
        def look() -> Any:
            now = self.api(f"runs/{run['id']}/")
            return now if now["state"] not in {"queued", "running"} else None

        return wait_until(look, f"“{run['title']}”", seconds=300)


def production_settings(database_url: str, redis_url: str) -> dict[str, str]:
    return {
        "DATABASE_URL": database_url,
        "REDIS_URL": redis_url,
        "GRADCAST_PRODUCTION": "true",
        "GRADCAST_SECRET_KEY": uuid.uuid4().hex * 2,
        "GRADCAST_ENCRYPTION_KEY": uuid.uuid4().hex * 2,
    }
