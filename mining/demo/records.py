"""Synthetic records, roughly in the proportions of the paper's Table 5.

Each student has a hidden aptitude and drive. Grades and awards follow from those, and outcomes
from grades and awards, with noise.
"""

from datetime import date, timedelta

import numpy as np
import pandas as pd

_COHORTS = 5
_MAJORS = {
    "Computer Science": 0.48,
    "Network Engineering": 0.26,
    "Software Engineering": 0.2,
    "Internet of Things": 0.06,
}
_COLLEGES = ["College of Computing", "College of Networks"]
_OF_NETWORKS = ["Network Engineering", "Internet of Things"]
_INDUSTRIES = ["Software", "Telecommunications", "Finance", "Manufacturing", "Education"]
_FAMILY_NAMES = ["Wang", "Li", "Zhang", "Liu", "Chen", "Yang", "Huang", "Zhao", "Wu", "Zhou"]
_SYLLABLES = ["bo", "fei", "hao", "jia", "jing", "jun", "lan", "min", "rui", "wen", "xin", "yu"]
_COURSES = pd.DataFrame(
    [
        ("00101", "Advanced Mathematics", "basic", "Mathematics", 5, 1),
        ("00102", "College English", "basic", "Languages", 4, 1),
        ("00103", "Linear Algebra", "basic", "Mathematics", 3, 2),
        ("00104", "College Physics", "basic", "Science", 3, 2),
        ("00201", "Programming", "professional", "Software", 4, 2),
        ("00202", "Data Structures", "professional", "Software", 4, 3),
        ("00203", "Databases", "professional", "Software", 3, 4),
        ("00204", "Operating Systems", "professional", "Systems", 4, 5),
        ("00205", "Computer Networks", "professional", "Systems", 3, 5),
        ("00301", "Programming Lab", "practical", "Practice", 2, 3),
        ("00302", "Team Project", "practical", "Practice", 3, 6),
        ("00303", "Industry Internship", "practical", "Practice", 4, 6),
    ],
    columns=["course_code", "course_name", "course_type", "course_group", "credits", "semester"],
)
_COMPETITIONS = ["Mathematical Modelling Contest", "Programming Contest", "Innovation Challenge"]
_CITIES = ["Beijing", "Shanghai", "Shenzhen", "Hangzhou", "Chengdu", "Wuhan", "Xi'an"]
_JOBS = ["Software engineer", "Test engineer", "Network engineer", "Data analyst", "IT support"]
_FEEDBACK = [
    "The team project was closest to my job. I would have liked a second one.",
    "Interviews asked mostly about data structures and databases.",
    "I had to learn testing and version control by myself.",
    "The internship led straight to my offer.",
]
# Lists by class run: not employed, further study, state-owned, large, small or medium.
_UNPLACED, _STUDY, _STATE = range(3)


def synthetic_records(first: int, count: int, seed: int, today: date) -> dict[str, pd.DataFrame]:
    """A table for each kind, for the students numbered from `first`."""
    random = np.random.default_rng([seed, first])
    students = _students(random, first, count, today.year)
    grades = _grades(random, students)
    awards = _awards(random, students)
    outcomes = _outcomes(random, students, grades, awards, today)
    return {
        "graduates": _with_dates(random, students, grades, today).drop(
            columns=["aptitude", "drive"]
        ),
        "grades": grades,
        "awards": awards,
        "outcomes": outcomes,
    }


def _students(random: np.random.Generator, first: int, count: int, year: int) -> pd.DataFrame:
    serial = np.arange(first, first + count)
    cohort = year - serial % _COHORTS
    aptitude, drive = random.normal(size=(2, count))
    english = 0.6 * aptitude + 0.8 * random.normal(size=count)
    given_names = zip(*random.choice(_SYLLABLES, (2, count)), strict=True)
    names = zip(random.choice(_FAMILY_NAMES, count), given_names, strict=True)
    return pd.DataFrame(
        {
            "student_id": [f"DEMO{y}{n + 1:06}" for y, n in zip(cohort, serial, strict=True)],
            "name": [f"{family} {''.join(given).capitalize()}" for family, given in names],
            "gender": random.choice(["female", "male"], count, p=[0.32, 0.68]),
            "major": (major := random.choice(list(_MAJORS), count, p=list(_MAJORS.values()))),
            "college": np.where(np.isin(major, _OF_NETWORKS), _COLLEGES[1], _COLLEGES[0]),
            "cohort": cohort,
            "political_status": random.choice(
                ["League member", "Party member"], count, p=[0.8, 0.2]
            ),
            "origin": random.choice(["Henan", "Shandong", "Sichuan", "Jiangsu", "Hunan"], count),
            "class_cadre": np.where(drive + random.normal(size=count) > 0.95, "yes", "no"),
            "english_level": np.select(
                [english > 0.77, english > -1.34], ["CET-6", "CET-4"], "none"
            ),
            "email": [f"student{n + 1}@example.edu" for n in serial],
            "standing": np.where(cohort < year, "graduated", "enrolled"),
            "aptitude": aptitude,
            "drive": drive,
        }
    )


def _grades(random: np.random.Generator, students: pd.DataFrame) -> pd.DataFrame:
    rows = students[["student_id", "cohort", "aptitude", "drive"]].merge(_COURSES, how="cross")
    kind = rows["course_type"]
    mean = kind.map({"basic": 73, "professional": 78, "practical": 81})
    of_aptitude = kind.map({"basic": 8, "professional": 9, "practical": 3})
    of_drive = kind.map({"basic": 1, "professional": 3, "practical": 6})
    score = mean + of_aptitude * rows["aptitude"] + of_drive * rows["drive"]
    rows["score"] = (score + random.normal(0, 6, len(rows))).clip(0, 100).round().astype(int)
    year = rows["cohort"] - 4 + rows["semester"] // 2
    rows["term"] = year.astype(str) + np.where(rows["semester"] % 2, " autumn", " spring")
    resits = rows[rows["score"] < 60].copy()
    resits["score"] = (resits["score"] + random.integers(0, 20, len(resits))).clip(upper=70)
    grades = pd.concat([rows.assign(attempt="1"), resits.assign(attempt="resit")])
    return grades.drop(columns=["cohort", "aptitude", "drive", "semester"])


def _with_dates(
    random: np.random.Generator, students: pd.DataFrame, grades: pd.DataFrame, today: date
) -> pd.DataFrame:
    """Those who failed courses, or have little drive, more often take half a year longer."""
    count, year = len(students), students["cohort"]
    failed = (grades["score"] < 60).groupby(grades["student_id"]).sum().loc[students["student_id"]]
    pull = -3.2 + 0.75 * failed.to_numpy() - 0.5 * students["drive"]
    is_late = pull + random.logistic(size=count) > 0
    graduated = np.where(is_late, (year + 1).astype(str) + "-01-01", year.astype(str) + "-06-30")
    return students.assign(
        enrolled_on=(year - 4).astype(str) + "-09-01",
        born_on=(year - 23 - random.binomial(2, 0.15, count)).astype(str) + "-11-20",
        programme_years=4,
        graduated_on=np.where(year < today.year, graduated, ""),
    )


def _awards(random: np.random.Generator, students: pd.DataFrame) -> pd.DataFrame:
    keenness = 0.5 * students["aptitude"] + 0.7 * students["drive"]
    parts = []
    for competition in _COMPETITIONS:
        won = students[keenness + random.normal(size=len(students)) > 1.6]
        level = random.choice(
            ["national", "provincial", "university"], len(won), p=[0.3, 0.45, 0.25]
        )
        rank = random.choice([" first prize", " second prize", " third prize"], len(won))
        parts.append(
            won[["student_id"]].assign(
                competition=competition,
                competition_type="Academic",
                award_level=np.char.add(level, rank),
                awarded_on=(won["cohort"] - 2).astype(str) + "-11-15",
            )
        )
    return pd.concat(parts)


def _classes(
    random: np.random.Generator, students: pd.DataFrame, grades: pd.DataFrame, awards: pd.DataFrame
) -> np.ndarray:
    best = grades.groupby(["student_id", "course_type", "course_code"])["score"].max()
    ids = students["student_id"]
    means = best.groupby(["student_id", "course_type"]).mean().unstack().loc[ids]
    basic, professional = (means["basic"] - 74) / 8, (means["professional"] - 78) / 9
    practical = (means["practical"] - 81) / 7
    failed = (best < 60).groupby("student_id").sum().loc[ids].clip(upper=3)
    awarded = ids.isin(awards["student_id"]).to_numpy()
    cadre = (students["class_cadre"] == "yes").to_numpy()
    english = students["english_level"].map({"none": -1, "CET-4": 0, "CET-6": 1}).to_numpy()
    software = (students["major"] == "Software Engineering").to_numpy()
    pull = np.column_stack(
        [
            -2.8 + 0.8 * failed - 1.0 * practical - 0.5 * english,
            -1.0 + 1.5 * basic + 0.5 * professional + 0.7 * english,
            -2.0 + 2.0 * cadre + 0.2 * basic,
            -0.5 + 0.8 * practical + 1.1 * awarded + 1.1 * software,
            0.25 - 0.6 * professional - 0.6 * awarded,
        ]
    )
    return np.asarray((pull + random.gumbel(size=pull.shape)).argmax(axis=1))


def _outcomes(
    random: np.random.Generator,
    students: pd.DataFrame,
    grades: pd.DataFrame,
    awards: pd.DataFrame,
    today: date,
) -> pd.DataFrame:
    count, classes = len(students), _classes(random, students, grades, awards)
    is_newest = (students["cohort"] == today.year).to_numpy()
    # Earlier cohorts reported from October to August, and the newest has done so of late.
    days_before = np.where(is_newest, random.random(count) * 90, random.beta(1.3, 1.3, count) * 330)
    salary = np.choose(classes, [0, 0, 7500, 11000, 6500]) * random.lognormal(0, 0.2, count)
    kind = np.choose(classes, ["", "", "Public Works", "Group", "Studio"])
    serial = np.minimum(random.geometric(0.08, count), 40)
    job = pd.DataFrame(
        {
            "employer": [f"Example {k} {n}" for k, n in zip(kind, serial, strict=True)],
            "industry": np.array(_INDUSTRIES)[serial % len(_INDUSTRIES)],
            "employer_type": np.where(classes == _STATE, "31", "39"),
            "employer_size": np.choose(classes, ["", "", "large", "large", "small"]),
            "city": random.choice(_CITIES, count),
            "job_title": random.choice(_JOBS, count),
            "feedback": np.where(random.random(count) < 0.01, random.choice(_FEEDBACK, count), ""),
            "monthly_salary": salary.round(-2).astype(int).astype(str),
        }
    )
    job.loc[np.isin(classes, [_UNPLACED, _STUDY])] = ""
    rows = job.assign(
        student_id=students["student_id"],
        destination=np.choose(classes, ["70", "80", "10", "10", "11"]),
        reported_on=[
            min(today, date(year, 8, 31)) - timedelta(int(days))
            for year, days in zip(students["cohort"].tolist(), days_before, strict=True)
        ],
    )
    return rows[~is_newest | (random.random(count) < 0.25)]
