from graduates.models.attributes import AttributeKind, AttributeUse, ExtraAttribute
from graduates.models.awards import Award, AwardWeight, Competition
from graduates.models.students import Cohort, College, Gender, Major, Standing, Student

__all__ = [
    "AttributeKind",
    "AttributeUse",
    "Award",
    "AwardWeight",
    "Cohort",
    "College",
    "Competition",
    "ExtraAttribute",
    "Gender",
    "Major",
    "Standing",
    "Student",
]
