"""An installation moves from SQLite to PostgreSQL and back."""

import json

from django.db.models import JSONField, Value

from gradcast.models import Account, Import
from graduates.models import Student
from mining.demo.office import staff_the_office
from mining.models import TrainedModel
from mining.studies.uploaded import receive_table
from tests.actions import attempt, bring, command, finish_runs, student, train, undo
from tests.deployment import Deployment
from tests.gradcast.backups.contents import answers, tables

LOOK = """
import json
from graduates.models import Student
from tests.gradcast.backups.contents import answers, tables
seen = [tables(), answers({token!r})]
pk = Student.objects.create(number="next").pk
Student.objects.filter(pk=pk).delete()
print(json.dumps([*seen, pk]))
"""


def test_everything_survives_both_ways(
    office, reinstall, settings, tmp_path, postgres, migrated_settings
):
    command("make_demo", "--students", 200)
    staff_the_office("a-password-for-tests")
    train()
    TrainedModel.objects.update(sweep=None, rate_backtest=Value(None, JSONField()))
    bring("graduates", 'student_id,name,id_card\nS1,"王\\N 😀 ""x""",99010120050101123X')
    Student.objects.filter(number="S1").update(origin="a\tb\r\n\\.\n\\")
    attempt("graduates", "student_id,email\nS1,bad")
    receive_table(file_name="table", data=bytes(range(256)))
    gone = bring("graduates", "student_id\nS2")
    highest = student("S2").pk
    undo(gone)
    finish_runs()
    token = Account.objects.get(username="admin").issue_token()
    held, answered = tables(), answers(token)
    for label in (
        "postings.IndexPart",
        "mining.Forecast",
        "gradcast.BadRows",
        "employment.Contact",
    ):
        assert held[label], label
    command("backup", tmp_path / "there")

    database = postgres.new_database(like=migrated_settings["DATABASE_URL"])
    keys = migrated_settings | {"GRADCAST_ENCRYPTION_KEY": settings.ENCRYPTION_KEY}
    with Deployment(tmp_path / "home", **keys | {"DATABASE_URL": database}) as site:
        assert "another secret key" in site.run("restore", tmp_path / "there").stderr
        seen = json.loads(site.run("shell", "-v0", "-c", LOOK.format(token=token)).stdout)
        assert seen == [held, answered, highest + 1]
        site.run("backup", tmp_path / "back")

    reinstall()
    command("restore", tmp_path / "back")
    assert (tables(), answers(token)) == (held, answered)
    assert Student.objects.create(number="next").pk == highest + 2
    undo(Import.objects.get(kind="grades"))
    assert not Student.objects.filter(grades__isnull=False).exists()
