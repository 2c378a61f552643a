"""Back up, restore, change the key and erase old cohorts, on synthetic students.

python -m benchmarks.upkeep [--students 50000]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.harness import DATABASES, fresh_installation, measure
from tests.deployment import Deployment

_ERASE = """
from datetime import date
from graduates.models import Retention, Student
from graduates.retention import due_passes
before = Student.objects.count()
Retention.objects.create(id=1, student_years=2)
due_passes(date.today())[0].run_here()
print(f"{before - Student.objects.count():,} students erased")
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=50_000)
    students = parser.parse_args().students
    with tempfile.TemporaryDirectory() as folder:
        file, key = Path(folder, "backup"), Path(folder, "key")
        key.write_text("the first key")
        with fresh_installation("sqlite") as site:
            site.environment["GRADCAST_ENCRYPTION_KEY"] = key.read_text()
            fill(site, students)
            print(site.run("backup", file).stdout, f"{file.stat().st_size / 1e6:.0f} MB")
        for database in DATABASES:
            print(database)
            with fresh_installation(database) as site:
                site.environment["GRADCAST_ENCRYPTION_KEY"] = key.read_text()
                show("restore", site, "restore", file)
                show("backup", site, "backup", file)
                site.environment["GRADCAST_ENCRYPTION_KEY"] = "the second key"
                show("change_key", site, "change_key", "--old-key-file", key)
                show("retention", site, "shell", "-v0", "-c", _ERASE)


def fill(site: Deployment, students: int) -> None:
    site.run("make_demo", "--students", students)
    site.run("train", "--publish")
    rows = site.run("export_records", "graduates").stdout.splitlines()[1:]
    lines = (f"{row.split(',')[0]},X{number:09}" for number, row in enumerate(rows))
    (roster := site.home / "id-numbers.csv").write_text("\n".join(["student_id,id_card", *lines]))
    site.run("import_records", "graduates", roster)


def show(label: str, site: Deployment, *arguments: object) -> None:
    done = measure(site, *arguments)
    print(f"  {label:12} {done}  {done.output.strip()}", flush=True)


if __name__ == "__main__":
    main()
