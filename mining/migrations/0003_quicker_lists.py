from typing import Any

from django.db import migrations, models


def vacuum_listing_sooner(apps: Any, schema_editor: Any) -> None:
    """An index answers by itself only for vacuumed pages, and each change dirties some.

    By default PostgreSQL would wait for a fifth of the rows, which is a whole cohort.
    """
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(
            "ALTER TABLE mining_listing SET (autovacuum_vacuum_scale_factor = 0.002)"
        )


class Migration(migrations.Migration):
    dependencies = [("mining", "0002_counselling")]

    operations = [
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(
                condition=models.Q(("is_counted", False)), fields=["student"], name="not_counted"
            ),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(
                condition=models.Q(("is_counted", True), ("rank__lt", 3.0)),
                fields=["cohort_id", "student", "placed", "risk", "failed_courses", "search_text"],
                name="unsettled",
            ),
        ),
        migrations.RunPython(vacuum_listing_sooner, migrations.RunPython.noop),
    ]
