import json
import shutil
import threading
import zipfile
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db import connection

from gradcast.backups import rows, writing
from gradcast.encryption import decrypt_text
from gradcast.installation import is_migrated
from gradcast.models import Import
from gradcast.runs.daily import start_daily_jobs
from graduates.models import Major, Student
from mining.models import Listing
from postings.indexing import indexing_job
from tests.actions import bring, command, exported, logged, student, undo
from tests.gradcast.backups.contents import tables
from tests.released import test_upgrade

ID_NUMBER = "99010120050101123X"


@pytest.fixture
def file(office, tmp_path):
    bring("graduates", f"student_id,name,major,id_card\nS1,王伟,Law,{ID_NUMBER}\nS2,Two,Law,")
    command("backup", tmp_path / "backup")
    return tmp_path / "backup"


def rewritten(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: json.loads(archive.read(name)) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(other := file.with_name("other"), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content))
    return other


def test_a_backup_is_private_has_no_key_and_restores_into_an_idle_installation(
    file, reinstall, settings
):
    before = tables()
    assert file.stat().st_mode & 0o777 == 0o600
    with zipfile.ZipFile(file) as archive:
        content = b"".join(map(archive.read, archive.namelist())).decode()
    for secret in (settings.ENCRYPTION_KEY, settings.SECRET_KEY, ID_NUMBER):
        assert secret not in content
    with pytest.raises(CommandError, match="data of its own"):
        command("restore", file)
    reinstall()
    start_daily_jobs()
    indexing_job().run_here()
    command("restore", file)
    assert tables() == before
    assert logged("Restored a backup") == [("", "")]


def test_a_file_that_cannot_be_restored_is_refused_and_changes_nothing(file, reinstall):
    reinstall()
    empty, whole = tables(), file.read_bytes()
    students, majors = (f"tables/graduates_{name}/000000.json" for name in ("student", "major"))
    with zipfile.ZipFile(file) as archive:
        inside = archive.getinfo(students).header_offset + 100

    def refusal(other):
        with pytest.raises(CommandError) as refused:
            command("restore", other)
        assert tables() == empty
        return str(refused.value)

    assert "Cannot read" in refusal(file.with_name("absent"))
    for said, content in {
        "cut short": whole[:-100],
        "not a Gradcast backup": b"student_id\nS1",
        "damaged": whole[:inside] + b"\0\1\2\3" + whole[inside + 4 :],
    }.items():
        file.with_name("other").write_bytes(content)
        assert said in refusal(file.with_name("other"))
    for said, change in {
        "not a Gradcast backup": lambda m: m.pop("manifest.json"),
        "newer release": lambda m: m["manifest.json"].update(format=2),
        "lacks mining.9999": lambda m: m["manifest.json"]["migrations"].append(["mining", "9999"]),
        "incomplete": lambda m: m["manifest.json"].pop("tables"),
        "it lacks tables/": lambda m: m.pop(students),
        "should have 1 rows": lambda m: m["manifest.json"]["tables"]["graduates_major"].update(
            parts=0
        ),
        "cannot be read": lambda m: m[students][0].pop(),
        "refers to one": lambda m: m[majors][0].__setitem__(0, 10**9),
    }.items():
        assert said in refusal(rewritten(file, change))
    command("restore", file)
    assert exported("graduates", "name") == ["王伟", "Two"]


def test_only_a_backup_is_replaced_and_only_by_a_whole_one(file, monkeypatch):
    (key := file.with_name("key")).write_text("precious")
    with pytest.raises(CommandError, match="not a backup"):
        command("backup", key)
    earlier = file.read_bytes()

    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(writing, "write_manifest", fill_the_disk)
    with pytest.raises(CommandError, match="No space left"):
        command("backup", file)
    assert (file.read_bytes(), key.read_text()) == (earlier, "precious")
    assert {*file.parent.iterdir()} == {file, key}


def test_a_backup_is_of_one_moment_and_makes_no_writer_wait(file, reinstall, monkeypatch):
    def write():
        Student.objects.create(number="S3", major=Major.objects.create(name="Art"))
        connection.close()

    def parts_of(model):
        if model.__name__ == "Student":
            (writer := threading.Thread(target=write)).start()
            writer.join(30)
            assert not writer.is_alive()
        return rows.parts_of(model)

    before = tables()
    monkeypatch.setattr(writing, "parts_of", parts_of)
    command("backup", file)
    assert Student.objects.count() == 3
    reinstall()
    command("restore", file)
    assert tables() == before


def test_another_key_is_refused_unless_the_old_one_is_named_or_given_up(file, reinstall, settings):
    (key := file.with_name("key")).write_text("a guess")
    old, settings.ENCRYPTION_KEY = settings.ENCRYPTION_KEY, "new"
    reinstall()
    with pytest.raises(CommandError, match="--old-key-file"):
        command("restore", file)
    with pytest.raises(CommandError, match="not the key"):
        command("restore", file, "--old-key-file", key)
    key.write_text(f"{old}\n")
    command("restore", file, "--old-key-file", key)
    assert decrypt_text(student("S1").id_card) == ID_NUMBER
    reinstall()
    command("restore", file, "--old-key-lost")
    assert exported("graduates", "name", "id_card") == [("王伟", ""), ("Two", "")]


def test_a_backup_of_the_first_release_s_tables_opens_in_this_one(office, settings, tmp_path):
    """first.backup has the synthetic rows of first.json.gz, in the first format of backup."""
    settings.ENCRYPTION_KEY, seen = "released-format-key", test_upgrade.RELEASED["seen"]
    file = Path(shutil.copy(Path(test_upgrade.__file__).with_name("first.backup"), tmp_path))
    empty = tables()
    with pytest.raises(CommandError, match="damaged"):
        command("restore", rewritten(file, lambda m: m.pop("tables/courses_grade/000000.json")))
    assert (is_migrated(), tables()) == (True, empty)

    def as_if_students_were_deleted(members):
        members["manifest.json"]["tables"]["graduates_student"]["highest_id"] = 10**7

    command("restore", rewritten(file, as_if_students_were_deleted))
    assert is_migrated()
    for kind in ("graduates", "grades", "awards", "outcomes", "summary"):
        assert command("export_records", kind) == seen[kind], kind
    assert command("forecast") == seen["forecast"]
    assert Listing.objects.count() == 150
    undo(Import.objects.get(kind="grades"))
    assert exported("grades") == []
    assert Student.objects.create(number="next").pk == 10**7 + 1
