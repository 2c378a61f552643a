from employment.models.codes import Destination, EmployerSize, EmployerType, OutcomeClass
from employment.models.outcomes import Employer, Outcome
from employment.models.summaries import Ability, Band, GivenSummary, Summary, SummaryRules

__all__ = [
    "Ability",
    "Band",
    "Destination",
    "Employer",
    "EmployerSize",
    "EmployerType",
    "GivenSummary",
    "Outcome",
    "OutcomeClass",
    "Summary",
    "SummaryRules",
]
