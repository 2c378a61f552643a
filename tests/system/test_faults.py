import os
import signal
import sqlite3
import subprocess
from contextlib import closing

import psycopg2
import pytest

from tests.servers import is_listening, wait_until

STUDENTS, COURSES = 2_000, 60


@pytest.fixture
def files(tmp_path):
    def write(name, header, rows):
        (tmp_path / name).write_text("\n".join([header, *rows]))
        return tmp_path / name

    def grades(score):
        rows = (f"S{s},C{c},{score}" for s in range(STUDENTS) for c in range(COURSES))
        return write(f"{score}.csv", "student_id,course_code,score", rows)

    return write("roster.csv", "student_id", (f"S{s}" for s in range(STUDENTS))), grades


def connect(site):
    url = site.environment.get("DATABASE_URL")
    home = site.home / "gradcast.sqlite3"
    return closing(psycopg2.connect(url) if url else sqlite3.connect(home, timeout=0))


def query(site, sql):
    with connect(site) as connection:
        cursor = connection.cursor()
        cursor.execute(sql)
        return cursor.fetchall()


def scores(site):
    return query(site, "SELECT score, COUNT(*) FROM courses_grade GROUP BY score")


def is_writing_grades(site):
    if "DATABASE_URL" in site.environment:
        locks = "relation = 'courses_grade'::regclass AND mode = 'RowExclusiveLock'"
        return query(site, f"SELECT 1 FROM pg_locks WHERE {locks}")
    if not query(site, "SELECT 1 FROM gradcast_run WHERE step LIKE '%writing%'"):
        return False
    try:
        query(site, "BEGIN IMMEDIATE")
    except sqlite3.OperationalError:
        return True
    return False


def worker_of(site):
    found = subprocess.check_output(["pgrep", "-P", str(site.processes["serve"].pid)])
    return int(found)


def test_a_worker_killed_while_it_writes_leaves_none_of_the_file_and_then_all(site, files):
    roster, grades = files
    site.run("import_records", "graduates", roster)
    run = site.upload("grades", grades(70))["run"]
    wait_until(lambda: is_writing_grades(site), "the import to write")
    if "worker" in site.processes:
        site.kill("worker")
        site.start_services("worker")
    else:
        os.kill(worker_of(site), signal.SIGKILL)
    assert scores(site) == []
    ended = site.ended(run)
    assert (ended["state"], ended["attempts"]) == ("succeeded", 2)
    assert scores(site) == [(70, STUDENTS * COURSES)]


@pytest.mark.parametrize("way", ["embedded", "production"])
def test_two_imports_at_once_take_turns(request, way, files):
    site, (roster, grades) = request.getfixturevalue(way), files
    site.run("import_records", "graduates", roster)
    for name, file in {"one": grades(70), "other": grades(80)}.items():
        site.start(name, site.command_line("import_records", "grades", file))
    assert [site.processes[name].wait() for name in ("one", "other")] == [0, 0]
    ((last, count),) = scores(site)
    assert count == STUDENTS * COURSES
    assert query(site, "SELECT DISTINCT overall_score FROM employment_summary") == [(last,)]
    site.run("undo_import")
    assert scores(site) == [(150 - last, count)]


def test_runs_outlast_redis_and_the_worker_being_down(production, redis, files):
    production.make_admin()
    production.start_services("scheduler", "web")
    waiting = production.upload("graduates", files[0])["run"]
    redis.stop()
    unsent = production.upload("graduates", files[0])["run"]
    assert [run["state"] for run in production.every("runs/")] == ["queued"] * 2
    redis.start()
    production.start_services("worker")
    assert [production.ended(run)["state"] for run in (waiting, unsent)] == ["succeeded"] * 2


def test_the_embedded_worker_ends_with_its_server(embedded):
    embedded.serve()
    worker = wait_until(
        lambda: subprocess.getoutput(f"pgrep -P {embedded.processes['serve'].pid}"), "a worker"
    )
    embedded.kill("serve")
    wait_until(
        lambda: subprocess.getoutput(f"ps -o state= -p {worker}").strip() in {"", "Z"}, "its end"
    )
    assert not is_listening(embedded.port)
