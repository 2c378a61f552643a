import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("graduates", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="CourseGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
            ],
            options={
                "ordering": ["name"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Course",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=200, unique=True)),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "type",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("professional", "Professional"),
                            ("basic", "Public basic"),
                            ("practical", "Practical"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "credits",
                    models.FloatField(
                        blank=True, help_text="For grades that state none.", null=True
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="courses",
                        to="courses.coursegroup",
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
            },
        ),
        migrations.CreateModel(
            name="GradeWord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("word", models.CharField(max_length=40, unique=True)),
                (
                    "meaning",
                    models.CharField(
                        choices=[
                            ("scored", "Stands for a score"),
                            ("credit", "Passed, with no score"),
                            ("failed", "Failed, with no score"),
                            ("missed", "Missed the exam"),
                            ("deferred", "No score yet"),
                            ("exempt", "Exempt"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "score",
                    models.FloatField(
                        blank=True, help_text="What it counts as in averages.", null=True
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("meaning__in", ["scored", "missed"]),
                                ("score__isnull", False),
                                ("score__range", (0, 100)),
                            ),
                            models.Q(
                                ("score", None), models.Q(("meaning", "scored"), _negated=True)
                            ),
                            _connector="OR",
                        ),
                        name="grade_word_score",
                        violation_error_message="A word that stands for a score needs one from 0 to 100. Of the others, only a missed exam may have one.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Grade",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.CharField(blank=True, max_length=60)),
                (
                    "attempt",
                    models.CharField(
                        default="1", help_text="A number, resit, retake or deferred.", max_length=20
                    ),
                ),
                ("score", models.FloatField(blank=True, null=True)),
                ("credits", models.FloatField(blank=True, null=True)),
                ("teacher", models.CharField(blank=True, max_length=200)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="grades",
                        to="courses.course",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grades",
                        to="graduates.student",
                    ),
                ),
                (
                    "word",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="courses.gradeword",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="course",
            constraint=models.CheckConstraint(
                condition=models.Q(("type__in", ["", "professional", "basic", "practical"])),
                name="course_type",
            ),
        ),
        migrations.AddConstraint(
            model_name="course",
            constraint=models.CheckConstraint(
                condition=models.Q(("credits__range", (0, 120))),
                name="course_credits",
                violation_error_message="Credits run from 0 to 120.",
            ),
        ),
        migrations.AddConstraint(
            model_name="grade",
            constraint=models.UniqueConstraint(
                fields=("student", "course", "term", "attempt"), name="one_grade_an_attempt"
            ),
        ),
        migrations.AddConstraint(
            model_name="grade",
            constraint=models.CheckConstraint(
                condition=models.Q(("score__range", (0, 100))),
                name="grade_score",
                violation_error_message="A score runs from 0 to 100.",
            ),
        ),
        migrations.AddConstraint(
            model_name="grade",
            constraint=models.CheckConstraint(
                condition=models.Q(("credits__range", (0, 120))),
                name="grade_credits",
                violation_error_message="Credits run from 0 to 120.",
            ),
        ),
    ]
