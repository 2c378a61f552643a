"""Prints how long each feature that writes or exports takes, through each of its interfaces.

It changes the current installation, which benchmarks.large_office has filled. Pages and the API go
over HTTP to `gradcast serve`, and are timed until the last run that they start has ended.
"""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import current_installation, measure, signed_in_browser
from tests.deployment import Deployment

_FACTS = """
import json
from django.test import Client
admin = Account.objects.get(username="admin")
(browser := Client()).force_login(admin)
waiting = Student.objects.filter(forecasts__study="employment", forecasts__withdrawn_at=None)
print(json.dumps({
    "session": browser.cookies["sessionid"].value,
    "token": admin.issue_token(),
    "students": list(waiting.filter(submissions=None).values_list("pk", "number")[:100]),
    "numbers": list(Student.objects.values_list("number", flat=True)),
    "submissions": list(Submission.objects.filter(state="submitted").values_list("pk", flat=True)),
    "classes": {f"class_{each.pk}": each.placed for each in OutcomeClass.objects.all()},
    "major": Major.objects.get(name="Major 2").pk,
    "cohort": waiting.latest("cohort_id").cohort_id,
    "signed": Destination.objects.get(code="10").pk,
    "posting": Posting.objects.open().latest("pk").pk,
    "counsellor": Account.objects.get(username="counsellor0").pk,
}))
"""
Feature = tuple[str, dict[str, Callable[[], object]]]


class Admin:
    def __init__(self, site: Deployment) -> None:
        self.site, self.facts = site, json.loads(site.run("shell", "-v0", "-c", _FACTS).stdout)
        site.token, self._browser = self.facts["token"], signed_in_browser(self.facts["session"])

    def get(self, path: str) -> None:
        self._browser.get(self.site.url + path).raise_for_status()

    def post(self, path: str, file: Path | None = None, /, **posted: Any) -> str:
        """Returns where it leads. A form that comes back was refused."""
        files = {"file": (file.name, file.read_bytes())} if file else None
        url = self.site.url + path
        answer = self._browser.post(url, posted, files=files, allow_redirects=False)
        if answer.status_code != 302:
            raise RuntimeError(f"{path} answered {answer.status_code}")
        return answer.headers["Location"]

    def act(self, action: str, /, **posted: Any) -> None:
        key, number = self.facts["students"].pop()
        self.post(f"/students/{key}/do/{action}/", **{"number": number} | posted)

    def number(self) -> str:
        return str(self.facts["students"].pop()[1])

    def settle(self) -> None:
        while any(self.site.api(f"runs/?state={s}")["results"] for s in ("queued", "running")):
            time.sleep(0.1)

    def command(self, *arguments: object) -> Callable[[], object]:
        return partial(measure, self.site, *arguments)


def _files(admin: Admin) -> Iterator[Feature]:
    site = admin.site

    def grades(course: str) -> Path:
        lines = (f"{each},{course},{60 + n % 40}" for n, each in enumerate(admin.facts["numbers"]))
        file = site.home / f"{course}.csv"
        file.write_text("\n".join(["student_id,course_code,score", *lines]))
        return file

    def preview_and_apply(file: Path) -> None:
        page = admin.post("/imports/", file, kind="grades")
        admin.settle()
        admin.post(f"{page}decide/", apply="")

    yield (
        "Import a grade for every student",
        {
            "command": lambda: measure(site, "import_records", "grades", grades("X1")),
            "API": lambda: site.upload("grades", grades("X2")),
            "page": lambda: preview_and_apply(grades("X3")),
        },
    )
    for kind in ("csv", "xlsx"):
        yield (
            f"Export the roster as {kind.upper()}",
            {
                "command": admin.command(
                    "export_records", "graduates", "--output", site.home / f"roster.{kind}"
                ),
                "API": partial(site.fetch, f"exports/graduates/?file_type={kind}"),
                "page": partial(admin.get, f"/exports/graduates/?file_type={kind}"),
            },
        )
    yield (
        "Every forecast",
        {
            "command": admin.command("forecast"),
            "API": partial(site.fetch, "forecasts/?stream=true"),
            "page": partial(admin.get, "/week/?export=csv"),
        },
    )
    workbook = f"reports/workbook/?cohort={admin.facts['cohort']}"
    yield (
        "The reports' workbook",
        {"API": partial(site.fetch, workbook), "page": partial(admin.get, f"/{workbook}")},
    )


def _learning(admin: Admin) -> Iterator[Feature]:
    site, table = admin.site, admin.site.home / "summary.csv"
    for title, study, algorithm in (
        ("Train and publish an ensemble", "employment", "ensemble"),
        ("Train and publish", "employment", "corr-id3"),
        ("Train and publish late graduation", "graduation", "c45"),
    ):
        chosen = {"study": study, "algorithm": algorithm, "publish": True}
        options = "--study", study, "--algorithm", algorithm, "--publish"
        yield (
            title,
            {
                "command": admin.command("train", *options),
                "API": partial(site.api, "models/", chosen),
                "page": partial(admin.post, "/models/train/", **chosen),
            },
        )
    yield "Compare all algorithms", {"API": partial(site.api, "comparisons/", {})}
    yield (
        "Analyse a major's curriculum",
        {
            "command": admin.command("curriculum", "--major", "Major 2"),
            "API": partial(site.api, "curriculum/", {"major": "Major 2"}),
            "page": partial(admin.post, "/curriculum/analyse/", major=admin.facts["major"]),
        },
    )
    site.run("export_records", "summary", "--output", table)
    yield (
        "Mine a table with a row for every student",
        {
            "command": admin.command("mine", table, "--target", "status"),
            "page": partial(
                admin.post, "/models/mine/", table, target="status", algorithm="corr-id3"
            ),
        },
    )


def _daily_work(admin: Admin) -> Iterator[Feature]:
    site, facts, today = admin.site, admin.facts, date.today()
    trial = {"attributes": {"professional_score": 70}}
    yield "Forecast for posted attributes", {"API": partial(site.api, "forecasts/", trial)}
    yield (
        "Log a contact",
        {
            "API": lambda: site.api("contacts/", {"student_id": admin.number()}),
            "page": partial(admin.act, "contact", channel="call", on=today),
        },
    )
    signed = {"told": f"destination-{facts['signed']}", "reported_on": today}
    yield (
        "Record an outcome",
        {
            "API": lambda: site.api(
                "submissions/", {"student_id": admin.number(), "destination": "10"}
            ),
            "page": partial(admin.act, "outcome", **signed),
        },
    )
    yield (
        "Approve an outcome",
        {
            "API": lambda: site.api(f"submissions/{facts['submissions'].pop()}/approve/", {}),
            "page": lambda: admin.post("/approvals/", only=facts["submissions"].pop()),
        },
    )
    sending = f"postings/{facts['posting']}/send/"
    yield "Send a job", {"API": lambda: site.api(sending, {"student_id": admin.number()})}
    yield "Assign a student", {"page": partial(admin.act, "assign", counsellor=facts["counsellor"])}
    yield "Set a standing", {"page": partial(admin.act, "standing", standing="deferred")}


def _upkeep(admin: Admin) -> Iterator[Feature]:
    posting, cohort = {"title": "Archivist", "description": "Synthetic."}, admin.facts["cohort"]
    yield "Add a posting, and index all", {"API": partial(admin.site.api, "postings/", posting)}
    yield "Erase a student", {"page": partial(admin.act, "erase")}
    yield "Change a rule", {"page": partial(admin.post, "/classes/", **admin.facts["classes"])}
    closing = partial(admin.post, f"/office/cohorts/{cohort}/", state="closed")
    yield "Close a cohort", {"page": closing}


def _seconds(admin: Admin, work: Callable[[], object], has_runs: bool) -> float:
    started = time.perf_counter()
    work()
    if has_runs:
        admin.settle()
    return time.perf_counter() - started


def main(only: str) -> None:
    with current_installation() as site:
        admin = Admin(site)
        site.serve()
        site.api("models/", {})  # A worker's first run loads the learners.
        admin.settle()
        failed = site.every("runs/?state=failed")
        for features, repeats in (_files, 1), (_learning, 1), (_daily_work, 5), (_upkeep, 1):
            for title, works in features(admin):
                for interface, work in works.items() if re.search(only, title) else ():
                    times = sorted(_seconds(admin, work, repeats == 1) for _ in range(repeats))
                    print(json.dumps([title, interface, times[repeats // 2]]), flush=True)
        if (now := site.every("runs/?state=failed")) != failed:
            raise RuntimeError(now[0]["error"])


if __name__ == "__main__":
    main("".join(sys.argv[1:]))
