"""What a change of the encryption key does to ID numbers and to erased students' digests."""

from dataclasses import replace

from django.conf import settings

from gradcast.encryption import encrypt_text
from gradcast.frames import each_distinct, read_frame, update_frame
from gradcast.importing.history import Step
from gradcast.importing.models import ImportStep
from gradcast.key_change import KeyChange
from graduates.models import Erasure, RetiredKey, Student
from graduates.models.history import hashing_key, keyed_hash


def convert_id_numbers(change: KeyChange) -> None:
    rows = read_frame(Student.objects.exclude(id_card=""), "id", "id_card")
    update_frame(Student, rows.assign(id_card=each_distinct(rows["id_card"], change.convert_text)))
    change.counts["ID numbers"] = len(rows)
    # Undo compares these with the stored ones, and puts them back.
    for pk in list(ImportStep.objects.values_list("pk", flat=True)):
        stored = ImportStep.objects.get(pk=pk)
        step = Step.unpack(bytes(stored.content))
        frames = {"created": step.created, "before": step.before, "after": step.after}
        converted = {
            name: rows.assign(id_card=each_distinct(rows["id_card"], change.convert_text))
            for name, rows in frames.items()
            if step.model is Student and "id_card" in rows
        }
        if converted:
            stored.content = replace(step, **converted).pack()
            stored.save()


def convert_erasures(change: KeyChange) -> None:
    """See `Erasure.digester`."""
    rows = read_frame(Erasure.objects.all(), "id", "digest")
    change.counts["erased IDs"] = len(rows)
    if change.old_key is None or rows.empty:
        Erasure.objects.all().delete()
        RetiredKey.objects.all().delete()
        return
    for retired in RetiredKey.objects.all():
        retired.sealed = change.convert_text(retired.sealed)
        retired.save()
    RetiredKey.objects.create(sealed=encrypt_text(hashing_key(change.old_key)))
    key = hashing_key(settings.ENCRYPTION_KEY)
    digests = each_distinct(rows["digest"], lambda digest: keyed_hash(digest, key))
    update_frame(Erasure, rows.assign(digest=digests))
