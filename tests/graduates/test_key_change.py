import pytest
from django.core.management import CommandError
from django.utils.crypto import salted_hmac

from gradcast.encryption import decrypt, decrypt_text
from gradcast.errors import RefusalError
from gradcast.models import BadRows, ImportFile, Run
from gradcast.runs.models import fresh_lease
from graduates import key_change
from graduates.erasing import erasing_job
from graduates.models import Erasure
from mining.models import UploadedTable
from mining.studies.uploaded import receive_table
from tests.actions import attempt, bring, command, exported, logged, student, undo
from tests.gradcast.backups.contents import tables

FIRST, SECOND = "99010120050101123X", "99010120050101999"


@pytest.fixture
def imports(office):
    bring("graduates", "student_id\nGone1\nGone2")
    erasing_job(student("Gone1")).run_here()
    attempt("graduates", "student_id,email\nS1,bad")
    receive_table(file_name="table", data=b"a,b\n1,2")
    return [bring("graduates", f"student_id,id_card\nS1,{each}") for each in (FIRST, SECOND)]


@pytest.fixture
def new_key(settings, tmp_path):
    """Make a key the present one. Returns a file with the one before."""

    def make_present(key):
        (tmp_path / "old.key").write_text(settings.ENCRYPTION_KEY)
        settings.ENCRYPTION_KEY = key
        return tmp_path / "old.key"

    return make_present


def files():
    models = (ImportFile, BadRows, UploadedTable)
    return [[decrypt(each.content) for each in model.objects.order_by("pk")] for model in models]


def test_everything_works_after_two_changes(imports, new_key, settings):
    as_released = salted_hmac("erasure", "gone1", settings.ENCRYPTION_KEY, algorithm="sha256")
    assert Erasure.objects.get().digest == as_released.hexdigest()
    command("change_key", "--old-key-file", new_key("second"))
    erasing_job(student("Gone2")).run_here()
    before = files()
    command("change_key", "--old-key-file", new_key("third"))
    assert all(before)
    assert files() == before
    assert len(logged("Changed the encryption key")) == 2

    assert bring("graduates", f"student_id,id_card\nS1,{SECOND}").counts["unchanged"] == 1
    undo(imports[1])
    assert decrypt_text(student("S1").id_card) == FIRST
    undo(imports[0])
    bring("graduates", "student_id\nGONE1\nGone2\nS2")
    assert exported("graduates", "student_id") == ["S2"]


def test_a_change_is_whole_or_nothing(imports, new_key, monkeypatch):
    with pytest.raises(CommandError, match="first make the new key"):
        command("change_key", "--old-key-lost")
    old, before = new_key("second"), tables()
    (guess := old.with_name("guess")).write_text("a guess")
    with pytest.raises(CommandError, match="not the key"):
        command("change_key", "--old-key-file", guess)

    def fail(_):
        raise RefusalError("At the last step.")

    monkeypatch.setattr(key_change, "convert_erasures", fail)
    with pytest.raises(CommandError, match="last step"):
        command("change_key", "--old-key-file", old)
    assert tables() == before
    Run.objects.create(state="running", lease_until=fresh_lease())
    with pytest.raises(CommandError, match="under way"):
        command("change_key", "--old-key-file", old)


def test_one_damaged_file_does_not_hold_the_rest_back(imports, new_key):
    BadRows.objects.update(content=b"damaged beyond all repair")
    assert "did not open them: 1." in command("change_key", "--old-key-file", new_key("second"))
    assert decrypt_text(student("S1").id_card) == SECOND


def test_without_the_old_key_all_else_works(imports, new_key):
    new_key("second")
    assert "ID numbers: 1" in command("change_key", "--old-key-lost")
    assert files() == [[], [], []]
    undo(imports[1])
    assert student("S1").id_card == ""
    bring("graduates", f"student_id,id_card\nS1,{FIRST}")
    assert decrypt_text(student("S1").id_card) == FIRST
