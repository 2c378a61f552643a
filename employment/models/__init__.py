from employment.models.codes import Destination, EmployerSize, EmployerType, OutcomeClass
from employment.models.contacts import Case, Channel, Contact, Judgement
from employment.models.outcomes import Employer, Outcome, Source
from employment.models.spells import FrozenRow, Snapshot, Spell
from employment.models.submissions import Submission, SubmissionState
from employment.models.summaries import Ability, Band, GivenSummary, Summary, SummaryRules

__all__ = [
    "Ability",
    "Band",
    "Case",
    "Channel",
    "Contact",
    "Destination",
    "Employer",
    "EmployerSize",
    "EmployerType",
    "FrozenRow",
    "GivenSummary",
    "Judgement",
    "Outcome",
    "OutcomeClass",
    "Snapshot",
    "Source",
    "Spell",
    "Submission",
    "SubmissionState",
    "Summary",
    "SummaryRules",
]
