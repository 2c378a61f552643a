import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("graduates", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="EmployerSize",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "code",
                    models.CharField(
                        help_text="Used in files and the API. It never changes.",
                        max_length=100,
                        unique=True,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "aliases",
                    models.TextField(
                        blank=True, help_text="Other spellings in files, between commas."
                    ),
                ),
                ("assumed", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "ordering": ["code"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="EmployerType",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "code",
                    models.CharField(
                        help_text="Used in files and the API. It never changes.",
                        max_length=100,
                        unique=True,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "aliases",
                    models.TextField(
                        blank=True, help_text="Other spellings in files, between commas."
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="GivenSummary",
            fields=[
                (
                    "student",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="given",
                        serialize=False,
                        to="graduates.student",
                    ),
                ),
                (
                    "professional_grade",
                    models.CharField(
                        blank=True,
                        help_text="A number, or one of: excellent, good, fair.",
                        max_length=20,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^(excellent|good|fair|\\d+(\\.\\d+)?)$",
                                "A number, or one of: excellent, good, fair.",
                            )
                        ],
                    ),
                ),
                (
                    "basic_grade",
                    models.CharField(
                        blank=True,
                        help_text="A number, or one of: excellent, good, fair.",
                        max_length=20,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^(excellent|good|fair|\\d+(\\.\\d+)?)$",
                                "A number, or one of: excellent, good, fair.",
                            )
                        ],
                    ),
                ),
                (
                    "practical_grade",
                    models.CharField(
                        blank=True,
                        help_text="A number, or one of: excellent, good, fair.",
                        max_length=20,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^(excellent|good|fair|\\d+(\\.\\d+)?)$",
                                "A number, or one of: excellent, good, fair.",
                            )
                        ],
                    ),
                ),
                (
                    "competition_ability",
                    models.CharField(
                        blank=True,
                        help_text="A number, or one of: strong, moderate, weak.",
                        max_length=20,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^(strong|moderate|weak|\\d+(\\.\\d+)?)$",
                                "A number, or one of: strong, moderate, weak.",
                            )
                        ],
                    ),
                ),
            ],
            options={
                "verbose_name": "imported summary",
                "verbose_name_plural": "imported summaries",
            },
        ),
        migrations.CreateModel(
            name="OutcomeClass",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "code",
                    models.CharField(
                        help_text="Used in files and the API. It never changes.",
                        max_length=100,
                        unique=True,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "aliases",
                    models.TextField(
                        blank=True, help_text="Other spellings in files, between commas."
                    ),
                ),
                (
                    "placed",
                    models.BooleanField(
                        blank=True,
                        help_text="Risk and rates need this choice.",
                        null=True,
                        verbose_name="counts as placed",
                    ),
                ),
                (
                    "position",
                    models.PositiveSmallIntegerField(default=100, help_text="Its place in lists."),
                ),
            ],
            options={
                "verbose_name_plural": "outcome classes",
                "ordering": ["position", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Destination",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "code",
                    models.CharField(
                        help_text="Used in files and the API. It never changes.",
                        max_length=100,
                        unique=True,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "aliases",
                    models.TextField(
                        blank=True, help_text="Other spellings in files, between commas."
                    ),
                ),
                (
                    "not_seeking",
                    models.BooleanField(
                        default=False, help_text="Left out of the NACE career outcomes rate."
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        help_text="For a three-digit sub-code.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="employment.destination",
                    ),
                ),
                (
                    "outcome_class",
                    models.ForeignKey(
                        blank=True,
                        help_text="If empty, the parent decides, and failing that the employer.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="employment.outcomeclass",
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Employer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                (
                    "size",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="employment.employersize",
                    ),
                ),
                (
                    "type",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="employment.employertype",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Outcome",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reported_on", models.DateField(default=django.utils.timezone.localdate)),
                ("dated_on_arrival", models.BooleanField(default=False, editable=False)),
                ("city", models.CharField(blank=True, max_length=200)),
                ("job_title", models.CharField(blank=True, max_length=200)),
                ("monthly_salary", models.FloatField(blank=True, null=True)),
                ("feedback", models.TextField(blank=True, max_length=9000)),
                (
                    "destination",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="employment.destination",
                    ),
                ),
                (
                    "employer",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="outcomes",
                        to="employment.employer",
                    ),
                ),
                (
                    "employer_size",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="employment.employersize",
                    ),
                ),
                (
                    "employer_type",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="employment.employertype",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outcomes",
                        to="graduates.student",
                    ),
                ),
                (
                    "stated_class",
                    models.ForeignKey(
                        blank=True,
                        help_text="Leave empty to derive it from the destination and the employer.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="employment.outcomeclass",
                        verbose_name="status",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="employertype",
            name="outcome_class",
            field=models.ForeignKey(
                blank=True,
                help_text="If empty, the employer's size decides.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="employment.outcomeclass",
            ),
        ),
        migrations.AddField(
            model_name="employersize",
            name="outcome_class",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, to="employment.outcomeclass"
            ),
        ),
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "student",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="graduates.student",
                    ),
                ),
                ("professional_score", models.FloatField(null=True)),
                ("basic_score", models.FloatField(null=True)),
                ("practical_score", models.FloatField(null=True)),
                ("overall_score", models.FloatField(null=True)),
                ("failed_courses", models.PositiveIntegerField(null=True)),
                ("competition_points", models.FloatField(null=True)),
                (
                    "professional_grade",
                    models.CharField(
                        blank=True,
                        choices=[("excellent", "Excellent"), ("good", "Good"), ("fair", "Fair")],
                        max_length=20,
                    ),
                ),
                (
                    "basic_grade",
                    models.CharField(
                        blank=True,
                        choices=[("excellent", "Excellent"), ("good", "Good"), ("fair", "Fair")],
                        max_length=20,
                    ),
                ),
                (
                    "practical_grade",
                    models.CharField(
                        blank=True,
                        choices=[("excellent", "Excellent"), ("good", "Good"), ("fair", "Fair")],
                        max_length=20,
                    ),
                ),
                (
                    "competition_ability",
                    models.CharField(
                        blank=True,
                        choices=[("strong", "Strong"), ("moderate", "Moderate"), ("weak", "Weak")],
                        max_length=20,
                    ),
                ),
                ("size_assumed", models.BooleanField(default=False)),
                (
                    "outcome",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="employment.outcome",
                    ),
                ),
                (
                    "outcome_class",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="employment.outcomeclass",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "summaries",
            },
        ),
        migrations.CreateModel(
            name="SummaryRules",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "attempt_rule",
                    models.CharField(
                        choices=[("best", "Best"), ("latest", "Latest"), ("first", "First")],
                        default="best",
                        max_length=10,
                        verbose_name="attempt that counts",
                    ),
                ),
                (
                    "by_credit",
                    models.BooleanField(default=True, verbose_name="weigh averages by credit"),
                ),
                ("pass_mark", models.FloatField(default=60)),
                ("good_from", models.FloatField(default=70, verbose_name="good from score")),
                (
                    "excellent_from",
                    models.FloatField(default=85, verbose_name="excellent from score"),
                ),
                (
                    "moderate_from",
                    models.FloatField(default=1, verbose_name="moderate from competition points"),
                ),
                (
                    "strong_from",
                    models.FloatField(default=4, verbose_name="strong from competition points"),
                ),
            ],
            options={
                "verbose_name": "grade bands and rules",
                "verbose_name_plural": "grade bands and rules",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_set_of_rules"),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("excellent_from__gt", models.F("good_from")),
                            ("strong_from__gt", models.F("moderate_from")),
                        ),
                        name="bands_in_order",
                        violation_error_message="Excellent must be above good, and strong above moderate.",
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="outcome",
            constraint=models.UniqueConstraint(
                fields=("student", "reported_on"), name="one_report_a_day"
            ),
        ),
        migrations.AddConstraint(
            model_name="outcome",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("destination", None),
                    ("employer", None),
                    ("employer_type", None),
                    ("stated_class", None),
                    _negated=True,
                ),
                name="outcome_says_something",
                violation_error_message="Give a destination, a status or an employer.",
            ),
        ),
        migrations.AddConstraint(
            model_name="outcome",
            constraint=models.CheckConstraint(
                condition=models.Q(("monthly_salary__gte", 0)),
                name="outcome_salary",
                violation_error_message="A salary cannot be negative.",
            ),
        ),
        migrations.AddConstraint(
            model_name="employersize",
            constraint=models.UniqueConstraint(
                condition=models.Q(("assumed", True)), fields=("assumed",), name="one_assumed_size"
            ),
        ),
    ]
