"""Fills in, for records that were stored without them, what the last migrations added."""

from typing import Any

from django.db import migrations
from django.utils import timezone


def fill_in(apps: Any, schema_editor: Any) -> None:
    typed = apps.get_model("admin", "LogEntry").objects.filter(
        content_type__app_label="employment", content_type__model="outcome"
    )
    ids = [int(each) for each in typed.values_list("object_id", flat=True)]
    apps.get_model("employment", "Outcome").objects.filter(pk__among=ids).update(source="admin")

    entries = apps.get_model("gradcast", "AuditEntry").objects
    entries.filter(actor="(command line)").update(actor="")
    for entry in list(entries.filter(action="Revealed ID numbers")):
        for number in entry.detail.split(", "):
            own = entries.create(actor=entry.actor, action=entry.action, student_number=number[:64])
            entries.filter(pk=own.pk).update(at=entry.at)
        entry.delete()

    # Each major keeps the groups that its courses had, whatever later files say of other majors.
    planned = apps.get_model("courses", "PlannedCourse")
    grades = apps.get_model("courses", "Grade").objects.exclude(course__group=None)
    taken = grades.exclude(student__major=None).values_list(
        "student__major", "student__cohort", "course", "course__group"
    )
    planned.objects.bulk_create(
        planned(major_id=major, cohort=cohort or 0, course_id=course, group_id=group)
        for major, cohort, course, group in taken.distinct()
    )

    if apps.get_model("graduates", "Student").objects.exists():
        facts = {"summaries_are_stale": True, "changed_at": timezone.now()}
        apps.get_model("gradcast", "Installation").objects.update_or_create(facts, id=1)


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("courses", "0002_counselling"),
        ("employment", "0002_counselling"),
        ("gradcast", "0002_counselling"),
    ]
    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
