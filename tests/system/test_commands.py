import csv
import io
import math
import shutil
import subprocess
from collections import Counter

import pytest

from tests.conftest import need
from tests.deployment import ROOT


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize(("name", "has_signal"), [("campus", True), ("trento", False)])
def test_the_main_job_on_real_graduates(embedded, reference_data, name, has_signal):
    file = reference_data / "summaries" / f"{name}.csv"
    students = rows_of(file.read_text())
    answers = dict(csv.reader(file.with_name(f"{name}-answers.csv").read_text().splitlines()[1:]))
    embedded.run("import_records", "summary", file, status=1)
    embedded.run("import_records", "summary", file, "--accept-new")
    trained = embedded.run("train", "--publish").stdout
    forecasts = rows_of(embedded.run("forecast").stdout)
    blank = [each["student_id"] for each in students if not each["status"]]
    assert [each["student_id"] for each in forecasts] == blank

    known = Counter(each["status"] for each in students if each["status"])
    loss = -sum(math.log(float(f[f"p:{answers[f['student_id']]}"])) for f in forecasts)
    base_loss = -sum(math.log(known[answers[each]] / known.total()) for each in blank)
    assert loss < base_loss * (1 if has_signal else 1.01)
    assert ("no better than the base rate" in trained) != has_signal

    embedded.make_admin()
    embedded.serve()
    served = {each["student_id"]: each for each in embedded.every("forecasts/")}
    for forecast in forecasts:
        chances = served.pop(forecast["student_id"])["probabilities"]
        assert chances == pytest.approx({code: float(forecast[f"p:{code}"]) for code in known})
    assert served == {}


def test_commands_that_start_together_share_one_new_data_folder(never_run):
    for name in "abc":
        never_run.start(name, never_run.command_line("create_account", name, "--role", "api"))
    assert [never_run.processes[name].wait() for name in "abc"] == [0, 0, 0]
    for private in ("secret.key", "encryption.key", "gradcast.sqlite3"):
        assert (never_run.home / private).stat().st_mode & 0o077 == 0


def test_a_refusal_is_a_message_and_exit_status_one(embedded):
    done = embedded.run("train", status=1)
    assert (done.stdout, "Traceback" in done.stderr) == ("", False)
    assert "too few outcomes" in done.stderr


def test_the_compose_file_is_valid_and_has_no_default_secret(tmp_path):
    compose = need(shutil.which("docker-compose"), "docker-compose")
    secrets = ["POSTGRES_PASSWORD", "GRADCAST_SECRET_KEY", "GRADCAST_ENCRYPTION_KEY"]

    def validate(names):
        (tmp_path / "env").write_text("".join(f"{name}=x\n" for name in names))
        command = [compose, "--env-file", tmp_path / "env", "config", "--services"]
        return subprocess.run(command, cwd=ROOT, env={}, capture_output=True, text=True)

    services = {"migrate", "web", "worker", "scheduler", "postgres", "redis"}
    assert set(validate(secrets).stdout.split()) == services
    assert all(validate(set(secrets) - {each}).returncode for each in secrets)
