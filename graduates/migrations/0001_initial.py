import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import graduates.models.students


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="College",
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
            name="Competition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                ("type", models.CharField(blank=True, max_length=200)),
            ],
            options={
                "ordering": ["name"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Major",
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
            name="AwardWeight",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "part",
                    models.CharField(choices=[("level", "Level"), ("rank", "Rank")], max_length=10),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "aliases",
                    models.TextField(
                        blank=True, help_text="Other words for it, separated by commas."
                    ),
                ),
                ("weight", models.FloatField()),
            ],
            options={
                "ordering": ["part", "-weight"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("weight__gte", 0)),
                        name="award_weight",
                        violation_error_message="A weight cannot be negative.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Cohort",
            fields=[
                (
                    "year",
                    models.PositiveSmallIntegerField(
                        primary_key=True, serialize=False, verbose_name="graduation year"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("automatic", "Closes at the end of its year"),
                            ("open", "Open"),
                            ("closed", "Closed"),
                        ],
                        default="automatic",
                        help_text="While it is open, “unplaced” is provisional. Models learn from closed cohorts.",
                        max_length=20,
                    ),
                ),
            ],
            options={
                "ordering": ["-year"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("year__range", (1950, 2100))),
                        name="cohort_year",
                        violation_error_message="Give a year from 1950 to 2100.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("state__in", ["automatic", "open", "closed"])),
                        name="cohort_state",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ExtraAttribute",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("category", "Category"), ("number", "Number")],
                        default="category",
                        max_length=20,
                    ),
                ),
                (
                    "use",
                    models.CharField(
                        choices=[
                            ("ordinary", "May feed forecasts"),
                            ("protected", "Protected: only if an admin turns it on"),
                            ("never", "Never: it names the student or gives the outcome away"),
                        ],
                        default="ordinary",
                        help_text="Guessed from the name at import. A change counts from the next training.",
                        max_length=20,
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("kind__in", ["category", "number"]),
                            ("use__in", ["ordinary", "protected", "never"]),
                        ),
                        name="attribute_kind_and_use",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Student",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.CharField(max_length=64, unique=True, verbose_name="student ID")),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "gender",
                    models.CharField(
                        blank=True,
                        choices=[("female", "Female"), ("male", "Male"), ("other", "Other")],
                        max_length=10,
                    ),
                ),
                (
                    "id_card",
                    graduates.models.students.EncryptedNumberField(
                        blank=True, editable=False, max_length=400, verbose_name="ID number"
                    ),
                ),
                ("political_status", models.CharField(blank=True, max_length=200)),
                ("origin", models.CharField(blank=True, max_length=200)),
                ("class_cadre", models.BooleanField(blank=True, null=True)),
                (
                    "english_level",
                    models.CharField(blank=True, max_length=20, verbose_name="English level"),
                ),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("phone", models.CharField(blank=True, max_length=64)),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("enrolled", "Enrolled"),
                            ("deferred", "Deferred"),
                            ("withdrawn", "Withdrawn"),
                            ("graduated", "Graduated"),
                        ],
                        default="enrolled",
                        max_length=20,
                    ),
                ),
                ("extra", models.JSONField(blank=True, default=dict, editable=False)),
                (
                    "cohort",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="students",
                        to="graduates.cohort",
                    ),
                ),
                (
                    "college",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="students",
                        to="graduates.college",
                    ),
                ),
                (
                    "counsellor",
                    models.ForeignKey(
                        blank=True,
                        limit_choices_to=models.Q(("role", "api"), _negated=True),
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="caseload",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "major",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="students",
                        to="graduates.major",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Award",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "level",
                    models.CharField(
                        blank=True,
                        help_text="Such as “national first prize”.",
                        max_length=200,
                        verbose_name="level and rank",
                    ),
                ),
                (
                    "points",
                    models.FloatField(
                        blank=True, help_text="Leave empty to follow the award weights.", null=True
                    ),
                ),
                ("awarded_on", models.DateField(blank=True, null=True)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="awards",
                        to="graduates.competition",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="awards",
                        to="graduates.student",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="student",
            constraint=models.CheckConstraint(
                condition=models.Q(("number", ""), _negated=True), name="student_has_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="student",
            constraint=models.CheckConstraint(
                condition=models.Q(("gender__in", ["", "female", "male", "other"])),
                name="student_gender",
            ),
        ),
        migrations.AddConstraint(
            model_name="student",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("standing__in", ["enrolled", "deferred", "withdrawn", "graduated"])
                ),
                name="student_standing",
            ),
        ),
        migrations.AddConstraint(
            model_name="award",
            constraint=models.UniqueConstraint(
                fields=("student", "competition", "awarded_on"), name="one_award_a_date"
            ),
        ),
        migrations.AddConstraint(
            model_name="award",
            constraint=models.UniqueConstraint(
                condition=models.Q(("awarded_on", None)),
                fields=("student", "competition"),
                name="one_undated_award",
                violation_error_message="This student already has an undated award there.",
            ),
        ),
        migrations.AddConstraint(
            model_name="award",
            constraint=models.CheckConstraint(
                condition=models.Q(("points__range", (0, 1000))),
                name="award_points",
                violation_error_message="Points run from 0 to 1000.",
            ),
        ),
    ]
