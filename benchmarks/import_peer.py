"""Prints django-import-export's rows a second on the first rows of a grades file.

It runs in bulk mode with its row diff off, as its documentation advises for large files. Like
Gradcast it finds students and courses by their codes, and a stored grade by its key. Unlike
Gradcast it is given its courses, keeps no history, and is not timed starting up.
"""

import os
import sys
import time
from itertools import islice
from pathlib import Path

import django


def rows_a_second(file: Path, rows: int) -> float:
    import tablib
    from import_export import fields, resources, widgets

    from courses.models import Course, Grade
    from graduates.models import Student

    class GradeResource(resources.ModelResource):
        student = fields.Field("student", "student_id", widgets.ForeignKeyWidget(Student, "number"))
        course = fields.Field("course", "course_code", widgets.ForeignKeyWidget(Course, "code"))

        class Meta:
            model = Grade
            fields = ["student", "course", "term", "teacher", "credits", "score"]
            import_id_fields = ["student", "course", "term"]
            use_bulk = skip_diff = True
            batch_size = 1000

    with file.open() as lines:
        text = "".join(islice(lines, rows + 1))
    codes = set(tablib.Dataset().load(text, "csv")["course_code"])
    Course.objects.bulk_create(Course(code=code) for code in codes)

    started = time.perf_counter()
    dataset = tablib.Dataset().load(text, "csv")
    GradeResource().import_data(dataset, raise_errors=True, use_transactions=True)
    seconds = time.perf_counter() - started
    assert Grade.objects.count() == len(dataset)
    return len(dataset) / seconds


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "gradcast.settings"
    django.setup()
    print(rows_a_second(Path(sys.argv[1]), int(sys.argv[2])))
