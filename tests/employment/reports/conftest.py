from datetime import date, timedelta

import pytest

from employment.reports.scope import a_year_before
from tests.actions import THIS_YEAR, bring, tell

TODAY = date.today()
YEAR_AGO = a_year_before(TODAY)


@pytest.fixture
def worked(cast):
    """Synthetic. Law: 4 placed, 1 seeking, 1 not seeking, 1 pending, 1 unknown, 1 withdrawn.

    Art has two students and no outcome. Of last year's four, one was placed a year ago, one had
    had a contract cancelled by then, one was placed only later, and one never reported.
    """
    roster = ["student_id,college,major,cohort,counsellor,standing,gender,Club,Hours"]
    roster += [
        f"L{n},North,Law,{THIS_YEAR},owner,,{'FM'[n > 4]},{'=1+1' if n < 5 else 'Go'},{n}"
        for n in range(1, 9)
    ]
    roster += [f"L9,North,Law,{THIS_YEAR},owner,withdrawn,,,"]
    roster += [f"A{n},South,Art,{THIS_YEAR},,,,," for n in (1, 2)]
    roster += [f"P{n},North,Law,{THIS_YEAR - 1},owner,,,," for n in range(1, 5)]
    bring("graduates", "\n".join(roster), accept_new=True)
    bring(
        "outcomes",
        f"""
        student_id,destination,employer,employer_type,industry,city,monthly_salary,reported_on
        L1,10,Acme,31,Software,Wuhan,4000,{TODAY - timedelta(40)}
        L2,10,Acme,,,Wuhan,6000,{TODAY}
        L3,11,<b>Bolt</b>,39,,Xi'an,11000,{TODAY}
        L4,80,,,,,,{TODAY}
        L5,70,,,,,,{TODAY}
        L6,72,,,,,,{TODAY}
        L9,10,Acme,,,Wuhan,99000,{TODAY}
        P1,10,Acme,,,,,{YEAR_AGO}
        P2,10,Acme,,,,,{YEAR_AGO - timedelta(9)}
        P2,70,,,,,,{YEAR_AGO}
        P3,10,Acme,,,,,{YEAR_AGO + timedelta(1)}
        """,
    )
    tell(cast.owner, "L7", "10", employer="Acme")


def tables(person, name, query=f"cohort={THIS_YEAR}"):
    """A report from the API, as its tables' rows by name."""
    report = person.api.get(f"/api/v1/reports/{name}/?{query}").json()
    return {
        key: {row.pop("name"): row for row in table["rows"]}
        for key, table in report["tables"].items()
    }


def pick(row, *keys):
    return tuple(row[key] for key in keys)
