from postings.models.index import IndexPart, JobIndex, Strengths, UsualJobs
from postings.models.links import Invitation, Link, Survey
from postings.models.postings import Keyword, Posting, PostingState
from postings.models.sources import CareerPage
from postings.models.students import JobMark, Reaction, Search, Wishes

__all__ = [
    "CareerPage",
    "IndexPart",
    "Invitation",
    "JobIndex",
    "JobMark",
    "Keyword",
    "Link",
    "Posting",
    "PostingState",
    "Reaction",
    "Search",
    "Strengths",
    "Survey",
    "UsualJobs",
    "Wishes",
]
