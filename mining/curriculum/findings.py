"""A stored analysis, as the page, the command and the API give it."""

from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from gradcast.accounts.models import Account
from gradcast.errors import RefusalError
from gradcast.phrases import Phrase
from gradcast.runs.queue import Job
from gradcast.spelling import fold
from gradcast.templatetags.display import percent
from graduates.models import Major, Student
from mining.models import Advice

# A group is under-served if its importance is this many times its share of the teaching.
_OUT_OF_PROPORTION = 1.5


def analysing_job(major: Major | None) -> Job:
    title = Phrase(
        "Analyse the curriculum of %(major)s", major=major.name if major else Phrase("All majors")
    )
    return Job("mining.curriculum.analysing.analyse", title, {"major_id": major and major.pk})


def majors_for(account: Account | None) -> QuerySet[Major]:
    if account is None or account.reaches_everyone:
        return Major.objects.all()
    return Major.objects.filter(pk__in=Student.objects.visible_to(account).values("major"))


def advice_for(account: Account) -> QuerySet[Advice]:
    return Advice.objects.filter(Q(major=None) | Q(major__in=majors_for(account)))


def major_named(name: str, account: Account | None = None) -> Major | None:
    """None, for no name, is all students together."""
    if not name.strip():
        return None
    majors = {fold(each.name): each for each in majors_for(account)}
    if major := majors.get(fold(Major.names_by_alias().get(fold(name), name))):
        return major
    names = [each.name for each in majors.values()][:30]
    raise RefusalError(
        Phrase("There is no major “%(name)s”. Choose from: %(names)s.", name=name, names=names)
    )


def described(advice: Advice) -> dict[str, Any]:
    findings = advice.findings
    recommendations = findings["recommendations"]
    # A tree always ranks something first, even on noise.
    is_telling = bool(recommendations) or findings["evaluation"][-1]["beats_base_rate"]
    taught = sum(each["taught"] for each in findings["groups"])
    groups = []
    for each in findings["groups"]:
        share = each["taught"] / taught if taught else None
        groups.append(
            each
            | {
                "taught_share": share,
                "balance": _balance(each["importance"], share) if is_telling else None,
            }
        )
    return findings | {
        "major": advice.major.name if advice.major else None,
        "analysed_at": advice.created_at.isoformat(),
        "is_telling": is_telling,
        "message": _message(bool(recommendations), is_telling),
        "groups": groups,
        "recommendations": [each | {"text": _in_words(each)} for each in recommendations],
    }


def _balance(importance: float, share: float | None) -> str | None:
    if share is None:
        return None
    if importance > _OUT_OF_PROPORTION * share:
        return "under-served"
    return "over-served" if share > _OUT_OF_PROPORTION * importance else "in proportion"


def _message(has_advice: bool, is_telling: bool) -> str:
    if has_advice:
        return gettext(
            "These scores went together with good outcomes. "
            "That does not show that they cause them."
        )
    if is_telling:
        return gettext(
            "Scores say something of outcomes, but no set of thresholds held on the graduates that "
            "it was tested on, so there is no recommendation."
        )
    return gettext("Nothing was found: no course group told good outcomes from moderate ones.")


def _in_words(recommendation: dict[str, Any]) -> str:
    reached = [
        gettext("%(score)s or more in %(name)s")
        % {"score": f"{each['score']:g}", "name": each["name"]}
        for each in recommendation["thresholds"]
    ]
    return gettext(
        "Of graduates who averaged %(scores)s, %(rate)s had a good outcome, "
        "against %(others)s of the rest."
    ) % {
        "scores": gettext(" and ").join(reached),
        "rate": percent(recommendation["good_rate"]),
        "others": percent(recommendation["others_good_rate"]),
    }
