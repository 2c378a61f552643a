"""Synthetic partnerships for the demo. The made-up panel cares for other things than the scheme."""

import numpy as np
import pandas as pd
from django.utils import timezone

from gradcast.runs.execution import Listener
from graduates.models import College, Student
from mining.demo.setup import import_synthetic
from partnerships.models import Participant, Partnership, PartnershipKind

_PARTNERS, _YEARS, _STUDENTS_A_YEAR = 30, 4, 8
# What a partner of middling commitment brings.
_USUAL = {
    "internship_places": 30,
    "mentors": 6,
    "teaching_funding": 130_000,
    "research_income": 180_000,
    "scholarships": 30_000,
    "local_revenue": 600_000,
    "equipment": 130_000,
    "labs": 2,
    "joint_courses": 3,
    "patents_and_papers": 3,
    "local_projects": 3,
}


def synthetic_appraisals(
    partners: int, last_year: int, seed: int, years: int = _YEARS
) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    partner = np.repeat(np.arange(partners), years)
    count = len(partner)
    commitment = random.normal(size=partners)[partner]
    rows = pd.DataFrame(
        {
            "employer": [f"Example {('Group', 'Studio')[n % 2]} {n // 2 + 1}" for n in partner],
            "year": last_year - np.tile(np.arange(years), partners),
            "kind": random.choice(PartnershipKind.values[:-1], partners)[partner],
            "starts_on": f"{last_year - years}-09-01",
        }
    )
    for code, usual in _USUAL.items():
        value = usual * np.exp(0.4 * commitment + random.normal(0, 0.35, count))
        rows[code] = value.round(-3 if usual > 1_000 else 0)
    rows["satisfaction"] = (
        (3.8 + 0.2 * commitment + random.normal(0, 0.5, count)).clip(1, 5).round(1)
    )
    rows["disputes"] = random.poisson(0.8, count).clip(max=10)
    liking = 1.6 * np.log1p(rows["internship_places"]) + 1.5 * rows["satisfaction"]
    liking += random.normal(0, 0.25, count)
    rows["grade"] = pd.qcut(liking, [0, 0.3, 0.7, 1], ["C", "B", "A"]).astype(str)
    for code in _USUAL:
        rows[code] = rows[code].mask(random.random(count) < 0.03)
    return rows


def fill(seed: int, say: Listener) -> None:
    last_year = timezone.localdate().year - 1
    rows = synthetic_appraisals(_PARTNERS, last_year, seed)
    colleges = [*College.objects.values_list("name", flat=True), ""]
    rows["college"] = [colleges[row // _YEARS % len(colleges)] for row in range(len(rows))]
    import_synthetic("partnerships", rows, say)
    partnerships = list(Partnership.objects.order_by("pk"))
    for year in range(last_year - _YEARS + 1, last_year + 2):
        students = Student.objects.filter(cohort=year).order_by("pk")[
            : _PARTNERS * _STUDENTS_A_YEAR
        ]
        Participant.objects.bulk_create(
            Participant(partnership=partnerships[turn % _PARTNERS], student=each)
            for turn, each in enumerate(students)
        )
