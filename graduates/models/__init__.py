from graduates.models.attributes import AttributeKind, AttributeUse, ExtraAttribute
from graduates.models.awards import Award, AwardWeight, Competition
from graduates.models.history import Erasure, Event, RetiredKey
from graduates.models.retention import Retention
from graduates.models.shares import Share
from graduates.models.students import (
    Cohort,
    College,
    FormerNumber,
    Gender,
    Major,
    Standing,
    Student,
    Timeliness,
)

__all__ = [
    "AttributeKind",
    "AttributeUse",
    "Award",
    "AwardWeight",
    "Cohort",
    "College",
    "Competition",
    "Erasure",
    "Event",
    "ExtraAttribute",
    "FormerNumber",
    "Gender",
    "Major",
    "Retention",
    "RetiredKey",
    "Share",
    "Standing",
    "Student",
    "Timeliness",
]
