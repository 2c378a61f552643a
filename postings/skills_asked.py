"""The skills that current postings ask of a major."""

from collections import Counter
from dataclasses import dataclass

from graduates.models import Major
from postings.indexing import index_state
from postings.recommending import best_for
from postings.usual_jobs import usual_jobs

_FEWEST_READ, _MOST_READ, _SKILLS_SHOWN = 20, 100, 12


@dataclass
class SkillsAsked:
    postings: int
    # Pairs of a skill and the number of those postings that name it.
    skills: list[tuple[str, int]]


def skills_asked_of(major: Major) -> SkillsAsked:
    """Among the postings that best match its name and its graduates' usual jobs."""
    # A tenth of all, or among few postings every major would get the same ones.
    count = min(max(index_state().postings // 10, _FEWEST_READ), _MOST_READ)
    offers = best_for([major.name, *usual_jobs([major.pk])[major.pk][""]], count)
    counts = Counter(skill for each in offers for skill in each.facts.skills)
    return SkillsAsked(len(offers), counts.most_common(_SKILLS_SHOWN))
