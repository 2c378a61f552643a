"""The work that flows while faults are injected, and what must stay true of it.

The records are synthetic. Each import gives every open student's every grade a score that no
other import gives, so half an import shows as two scores.
"""

import csv
import io
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from http.client import HTTPException
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

import psycopg2

from tests.deployment import Deployment

JOBS = {
    "import": "gradcast.importing.pipeline.process",
    "training": "mining.training.train",
    "publish": "mining.forecasting.publish",
}
STUDENTS, COURSES = 40, 5
DATABASE_FAULTS = (psycopg2.OperationalError, psycopg2.InterfaceError, sqlite3.OperationalError)

# One statement, and so one snapshot.
_WHOLENESS = """
SELECT COUNT(*), COUNT(DISTINCT score),
    (SELECT COUNT(*) FROM employment_summary
        WHERE ABS(overall_score - (SELECT MAX(score) FROM courses_grade)) < 0.001),
    (SELECT COUNT(*) FROM mining_forecast JOIN mining_trainedmodel m ON m.id = model_id
        WHERE is_published AND withdrawn_at IS NULL),
    (SELECT COUNT(DISTINCT made_at) FROM mining_forecast)
FROM courses_grade
"""


class Office:
    def __init__(self, site: Deployment, scratch: Path) -> None:
        self.site, self.scratch = site, scratch
        self.accepted: list[int] = []
        self.violations: Counter[str] = Counter()
        self.reads: Counter[str] = Counter()
        self._scores = (number / 20 for number in count(200))

    def open(self) -> None:
        """Records and two models, made by the worker, which has then done each kind of work."""
        year = date.today().year
        majors, statuses = ["Law", "Art"], ["Large enterprise", "Not employed"]
        rows = [
            f"E{n},{year - 1},{majors[n % 2]},{statuses[(n + (n % 10 < 2)) % 2]}"
            for n in range(120)
        ]
        rows += [f"S{n},{year},{majors[n % 2]}," for n in range(STUDENTS)]
        file = self._file("history", "student_id,cohort,major,status", rows)
        self._succeeded(self.site.upload("summary", file)["run"])
        self._succeeded(self.start("import"))
        self._models = [self._succeeded(self.start("training"))["result"]["model"] for _ in "ab"]
        self._succeeded(self.start("publish"))

    def _succeeded(self, run: Any) -> Any:
        ended = self.site.ended(run)
        assert ended["state"] == "succeeded", ended
        return ended

    def _file(self, name: str, header: str, rows: list[str]) -> Path:
        file = self.scratch / f"{name}.csv"
        file.write_text("\n".join([header, *rows]))
        return file

    def grades(self) -> Path:
        score = next(self._scores)
        rows = [f"S{s},C{c},{score}" for s in range(STUDENTS) for c in range(COURSES)]
        return self._file(str(score), "student_id,course_code,score", rows)

    def start(self, work: str) -> Any:
        if work == "import":
            run = self.site.upload("grades", self.grades())["run"]
        elif work == "training":
            run = self.site.api("models/", {"algorithm": "id3"})
        else:
            self._models.reverse()
            run = self.site.api(f"models/{self._models[0]}/publish/", {})
        self.accepted.append(run["id"])
        return run

    def query(self, sql: str) -> list[Any]:
        url, file = self.site.environment.get("DATABASE_URL"), self.site.home / "gradcast.sqlite3"
        with closing(psycopg2.connect(url) if url else sqlite3.connect(file)) as connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            return list(cursor.fetchall())

    def state(self, run: int) -> str:
        return str(self.query(f"SELECT state FROM gradcast_run WHERE id = {run}")[0][0])

    def runs_in(self, *states: str) -> list[int]:
        runs = self.query("SELECT id, state FROM gradcast_run")
        return [run for run, state in runs if state in states]

    def expect(self, is_true: object, violation: str) -> None:
        if not is_true:
            self.violations[violation] += 1

    @contextmanager
    def being_read(self) -> Iterator[None]:
        done = threading.Event()

        def keep_reading(read: Any) -> None:
            while not done.wait(0.4):
                try:
                    read()
                except HTTPError as error:
                    self.expect(error.code in {409, 503}, f"a reader got status {error.code}")
                except (OSError, HTTPException, *DATABASE_FAULTS):
                    pass  # That server is down just now.
                except Exception as error:
                    self.expect(False, f"a reader failed: {error!r}")

        readers = [self.read_by_sql, self.read_export, self.read_forecasts]
        threads = [threading.Thread(target=keep_reading, args=[each]) for each in readers]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            done.set()
            for thread in threads:
                thread.join()

    def read_by_sql(self) -> None:
        ((grades, scores, summaries, forecasts, times),) = self.query(_WHOLENESS)
        whole = (STUDENTS * COURSES, 1, STUDENTS)
        self.expect((grades, scores, summaries) == whole, "SQL saw half an import")
        self.expect((forecasts, times) == (STUDENTS, 1), "SQL saw half a set of forecasts")
        self.reads["SQL"] += 1

    def read_export(self) -> None:
        sheet = self.site.fetch("exports/grades/?file_type=csv").decode("utf-8-sig")
        scores = Counter(row["score"] for row in csv.DictReader(io.StringIO(sheet)))
        self.expect([*scores.values()] == [STUDENTS * COURSES], "the API saw half an import")
        self.reads["export"] += 1

    def read_forecasts(self) -> None:
        sets = Counter((each["model"], each["made_at"]) for each in self.site.every("forecasts/"))
        self.expect([*sets.values()] == [STUDENTS], "the API saw half a set of forecasts")
        self.reads["forecasts"] += 1

    def audit(self) -> None:
        """Every accepted run has succeeded, and each success has had its effect once."""
        lost = set(self.accepted) - set(self.runs_in("succeeded"))
        self.expect(not lost, f"accepted runs did not succeed: {sorted(lost)}")
        if self.runs_in("queued", "running"):
            self.expect(False, "a run never ended")
            return  # What follows would count a moving target.
        jobs = Counter(self.query("SELECT job FROM gradcast_run WHERE state = 'succeeded'"))
        logged = Counter(self.query("SELECT action FROM gradcast_auditentry"))
        with_publishing = self.query(
            "SELECT 1 FROM gradcast_run WHERE state = 'succeeded'"
            " AND CAST(arguments AS TEXT) LIKE '%\"publish\": true%'"
        )
        effects = {
            "import": logged["Applied an import",],
            "training": len(self.query("SELECT id FROM mining_trainedmodel")),
            "publish": logged["Published a model",] - len(with_publishing),
        }
        for work, made in effects.items():
            self.expect(made <= jobs[JOBS[work],], f"applied twice, or without success: {work}")
            self.expect(made >= jobs[JOBS[work],], f"succeeded without effect: {work}")
        ((last,),) = self.query(
            "SELECT file_name FROM gradcast_import WHERE applied_at IS NOT NULL"
            " ORDER BY applied_at DESC LIMIT 1"
        )
        stored = self.query("SELECT DISTINCT score FROM courses_grade")
        self.expect(stored == [(float(Path(last).stem),)], "the last import's grades are gone")
