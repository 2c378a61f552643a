"""What a posting states, completed from its text with the office's skills and cities."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from django.utils.translation import gettext_lazy as _

from gradcast.importing.cell_types import spelling_to_show
from gradcast.spelling import split_aliases
from postings.extraction.demands import is_for_the_experienced, labelled_place, lowest_degree
from postings.extraction.lexicon import Entry, Lexicon
from postings.extraction.pay import monthly_range, pay_in
from postings.models import Keyword, Posting
from postings.ranking.text import terms_of, words_of

_DEGREE_LABELS = {
    "any": _("Any degree"),
    "secondary": _("Secondary school"),
    "associate": _("Associate degree"),
    "bachelor": _("Bachelor's degree"),
    "master": _("Master's degree"),
    "doctorate": _("Doctorate"),
}


@dataclass(frozen=True)
class Keywords:
    skills: Lexicon
    cities: Lexicon

    def test_for(self, wished: str) -> Callable[[str], bool]:
        """Tells whether a posting's place is the wished city, in either language."""
        named = Lexicon(self.cities.find(wished) or [Entry((wished.removesuffix("市"),))])
        return lambda place: bool(named.find(place))

    def split_cities(self, text: str) -> tuple[str, list[str]]:
        """The rest of a search or a wish, and the cities that it names."""
        named = self.cities.find(text)
        for spelling in (each for city in named for each in city.spellings):
            whole = rf"(?<![a-z]){re.escape(spelling)}市?(?![a-z])"
            text = re.sub(whole, " ", text, flags=re.IGNORECASE)
        # Of "jobs in Leeds", nothing is left to look for.
        rest = text.strip() if not named or any(terms_of(words_of(text))) else ""
        return rest, [city.spellings[0] for city in named]


def keywords() -> Keywords:
    rows = Keyword.objects.order_by("pk").values_list("kind", "name", "aliases", "keeps_case")
    return _compiled(tuple(rows))


@lru_cache(1)
def _compiled(rows: tuple[tuple[str, str, str, bool], ...]) -> Keywords:
    def lexicon(wanted: str) -> Lexicon:
        return Lexicon(
            Entry((name, *split_aliases(aliases)), keeps_case)
            for kind, name, aliases, keeps_case in rows
            if kind == wanted
        )

    return Keywords(lexicon(Keyword.Kind.SKILL), lexicon(Keyword.Kind.CITY))


class Facts:
    """Each is read only when it is asked for. What the posting states goes before its text."""

    def __init__(self, posting: Posting, known: Keywords) -> None:
        self.posting, self._known = posting, known
        self._text = f"{posting.title};\n{posting.description}"

    def is_in(self, city: str) -> bool:
        return self._known.test_for(city)(self.city)

    @cached_property
    def skills(self) -> list[str]:
        return [spelling_to_show(each.spellings) for each in self._known.skills.find(self._text)]

    @cached_property
    def city(self) -> str:
        if city := self.posting.city or labelled_place(self._text):
            return city
        # Several cities in a text are the employer's offices, not the job's.
        named = self._known.cities.find(self.posting.title) or self._known.cities.find(self._text)
        return spelling_to_show(named[0].spellings) if len(named) == 1 else ""

    @cached_property
    def salary(self) -> str:
        return self.posting.salary or pay_in(self._text)

    @property
    def salary_from(self) -> float | None:
        return monthly_range(self.salary)[0]

    @property
    def salary_to(self) -> float | None:
        return monthly_range(self.salary)[1]

    @cached_property
    def degree(self) -> str:
        return lowest_degree(self.posting.education or self._text)

    @property
    def education(self) -> str:
        return self.posting.education or str(_DEGREE_LABELS.get(self.degree, ""))

    @cached_property
    def is_for_the_experienced(self) -> bool:
        return is_for_the_experienced(self.posting.title, self.posting.description)
