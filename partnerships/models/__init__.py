from partnerships.models.appraisals import Appraisal, AppraisalYear, Grade
from partnerships.models.partnerships import Participant, Partnership, PartnershipKind
from partnerships.models.schemes import Criterion, Direction, Group, Indicator, Scheme

__all__ = [
    "Appraisal",
    "AppraisalYear",
    "Criterion",
    "Direction",
    "Grade",
    "Group",
    "Indicator",
    "Participant",
    "Partnership",
    "PartnershipKind",
    "Scheme",
]
