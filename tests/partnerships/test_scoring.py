import pytest
from hypothesis import given
from hypothesis import strategies as st

from partnerships.models import Criterion, Indicator, Scheme
from partnerships.scoring import Score
from tests.partnerships.conftest import appraised


def test_worked_examples(cast, partners):
    acme, brix, crumb, dyno = (appraised(cast.admin)[n] for n in ("Acme", "Brix", "Crumb", "Dyno"))
    # Points 80, 90, 50 and 75, at 30%, 20%, 30% and 20%.
    assert [each["contribution"] for each in acme["indicators"]] == pytest.approx([24, 18, 15, 15])
    assert (acme["score"], acme["grade"], acme["rank"]) == (72, "B", 2)
    # 100, 100 and 50 over the 70% that is known: (30 + 20 + 10) / 0.7. As a zero it would be 60.
    assert (brix["score"], brix["grade"], brix["rank"]) == (85.7, "A", 1)
    assert [brix["indicators"][2][name] for name in ("value", "points", "contribution")] == [
        None
    ] * 3
    # 30% of the weight is too little for a grade.
    assert (crumb["coverage"], crumb["grade"], crumb["rank"]) == (pytest.approx(0.3), "", None)
    # A real zero counts: 6 + 8 + 0 + 4.
    assert (dyno["score"], dyno["grade"], dyno["rank"]) == (18, "C", 3)


def test_the_smallest_change_that_reaches_the_next_grade(cast, partners):
    def needed(employer):
        changes = appraised(cast.admin)[employer]["smallest_change"]
        return [(each["indicator"], each["needed"]) for each in changes]

    # 8 more at 30% is 26.7 points of funding, or 153,333, which is rounded up.
    assert needed("Acme") == [("teaching_funding", 154_000)]
    # 42 more: all of the funding gives 30, and 20 more interns 12.
    assert needed("Dyno") == [("teaching_funding", 200_000), ("internship_places", 30)]
    assert needed("Brix") == needed("Crumb") == []


@st.composite
def scores(draw):
    scheme = Scheme(group_weights={"people": 100}, a_from=draw(st.floats(51, 100)), b_from=50)
    weights = draw(st.lists(st.integers(1, 9), min_size=1, max_size=6))
    scheme.criteria, values = [], {}
    for code, weight in zip("abcdef", weights, strict=False):
        lowest, span = draw(st.integers(-5, 5)), draw(st.sampled_from([1, 3, 70, 123_456]))
        scheme.criteria.append(
            Criterion(
                scheme=scheme,
                indicator=Indicator(code=code),
                group="people",
                weight=100 * weight / sum(weights),
                direction=draw(st.sampled_from(["higher", "lower"])),
                lowest=lowest,
                highest=lowest + span,
                is_count=draw(st.booleans()),
            )
        )
        if draw(st.integers(0, 4)):
            values[code] = lowest + span * draw(st.floats(0, 1))
    return Score(scheme, values)


@given(scores())
def test_contributions_add_up_and_every_change_offered_is_enough(score):
    contributions = [each.contribution for each in score.parts if each.value is not None]
    assert sum(contributions) == pytest.approx(score.total or 0, abs=0.051)
    offered = [score.smallest_change, *([each] for each in score.single_changes)]
    for changes in offered if score.next_grade else ():
        assert not any(each.criterion.off_the_scale(each.needed) for each in changes)
        changed = Score(score.scheme, score.values | {c.criterion.code: c.needed for c in changes})
        assert changed.grade <= score.next_grade
