"""Settings that let a worker be held at a chosen SQL statement, so that a fault hits just there.

They are the product's own settings. The wire only waits: the faults come from outside.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from celery.signals import task_prerun, worker_init

from gradcast.settings import *  # noqa: F403

_FOLDER = Path(os.environ["TRIPWIRE"])


def _note(name: str, line: str) -> None:
    with (_FOLDER / name).open("a") as notes:
        notes.write(f"{line}\n")


class _Wire:
    def __init__(self, run: Any) -> None:
        self.run, self.statements, self.is_writing = run, 0, False

    def __call__(self, execute: Any, sql: Any, values: Any, many: bool, context: Any) -> Any:
        result = execute(sql, values, many, context)
        self.statements += 1
        in_transaction = context["connection"].in_atomic_block
        self.is_writing |= in_transaction and sql.startswith(("INSERT", "UPDATE", "DELETE"))
        is_last = sql.startswith('UPDATE "gradcast_run"') and "succeeded" in values
        if is_last:
            _note(f"lengths of {self.run.job}", str(self.statements))
        with suppress(FileNotFoundError):
            armed = _FOLDER / f"armed for {self.run.job}"
            wanted = json.loads(armed.read_text())
            is_far_enough = self.statements >= wanted["statement"] or is_last
            if is_far_enough and (self.is_writing or not wanted["writing"]):
                armed.unlink()  # Only one process can.
                self._hold(is_last)
        return result

    def _hold(self, is_last: bool) -> None:
        where = "before commit" if is_last else "writing" if self.is_writing else "reading"
        draft, held = _FOLDER / "draft", _FOLDER / "held"
        draft.write_text(json.dumps({"pid": os.getpid(), "run": self.run.pk, "where": where}))
        inode = draft.rename(held).stat().st_ino
        while held.stat().st_ino == inode:  # Until it is deleted.
            time.sleep(0.02)


@worker_init.connect
def _lay_wire(**_: object) -> None:
    from django.db import connection

    from gradcast.runs import execution

    execute = execution.execute

    def wired(run: Any, *rest: Any) -> None:
        _note("executions", f"{run.pk} {run.attempts}")
        try:
            with connection.execute_wrapper(_Wire(run)):
                execute(run, *rest)
        finally:
            _note("returns", f"{run.pk} {os.getpid()}")

    execution.execute = wired  # type: ignore[assignment]


@task_prerun.connect
def _note_delivery(args: list[Any], **_: object) -> None:
    for run_id in args:
        _note("deliveries", str(run_id))
