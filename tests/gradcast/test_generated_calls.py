"""Schemathesis, on every operation of the API."""

import re
from contextlib import suppress
from copy import deepcopy
from datetime import date

import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.errors import FailureGroup
from schemathesis.specs.openapi import checks

from employment.models import Snapshot, Submission
from gradcast.models import Import, Run
from mining.models import Comparison, TrainedModel
from partnerships.models import Partnership, Scheme
from postings.models import Posting
from tests.actions import THIS_YEAR, attempt, finish_runs
from tests.fuzzing import EFFORT, spoil

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
ROWS = {"comparisons": Comparison, "imports": Import, "models": TrainedModel, "runs": Run}
ROWS |= {"partnerships": Partnership, "postings": Posting, "schemes": Scheme}
ROWS |= {"submissions": Submission}


def true_values(api):
    """Generated IDs and names would match no row, and so reach little of the code."""
    partnership, today = Partnership.objects.get().pk, str(date.today())
    scheme = api.get("/api/v1/schemes/").json()["results"][0]
    parameters = {"student_id": "N1", "cohort": THIS_YEAR, "major": "Law"}
    parameters |= {"college": "Law", "q": "chess", "snapshot": Snapshot.objects.get().pk}
    bodies = {
        "appraisals": {"partnership": partnership, "year": THIS_YEAR}
        | {"values": {scheme["criteria"][0]["code"]: 1}},
        "comparisons": {"algorithms": ["id3"], "study": "employment"},
        "contacts": {"student_id": "N1", "on": today, "note": "Met"},
        "curriculum": {"major": "Law"},
        "forecasts": {"attributes": {"major": "Law", "professional_score": 70}},
        "models": {"algorithm": "priority-id3", "priorities": {"major": 0.5}},
        "participants": {"student_ids": ["N1"]},
        "partnerships": {"employer": "Acme", "name": "Visits", "starts_on": today},
        "postings": {"title": "Clerk", "salary": "8k", "url": "https://careers.example.com/1"},
        "return": {"reason": "Which city?"},
        "schemes": scheme | {"from_year": THIS_YEAR},
        "send": {"student_id": "N1"},
        "submissions": {"student_id": "N3", "destination": "10", "monthly_salary": 8000},
    }
    return parameters, bodies


@st.composite
def calls(draw, operation, parameters, bodies):
    """A generated call, with some true values put in and perhaps an awkward one."""
    case = draw(st.one_of([operation.as_strategy(mode) for mode in GenerationMode]))
    words = re.findall(r"/([a-z-]+)", operation.path.removeprefix("/api/v1"))
    if words[0] in ROWS:
        keys = list(ROWS[words[0]].objects.order_by("pk").values_list("pk", flat=True)) or [0]
        parameters = parameters | {"id": keys[draw(st.integers(0, 99)) % len(keys)]}
    for values in (case.path_parameters, case.query):
        for name in sorted(parameters.keys() & set(values or ())):
            if not draw(st.sampled_from([False, False, False, True])):
                values[name] = parameters[name]
    true_body = bodies.get(words[-1])
    if operation.body and true_body and not draw(st.sampled_from([False, False, True])):
        generated = case.body if isinstance(case.body, dict) else {}
        kept = {name: each for name, each in generated.items() if draw(st.booleans())}
        case.body, case.media_type = kept | deepcopy(true_body), "application/json"
    if draw(st.booleans()):
        spoil(draw, case.body if isinstance(case.body, dict) else case.query or {})
    return case


def test_no_call_is_a_server_error_or_departs_from_the_schema(cast, busy, offline, caplog):
    attempt("awards", "student_id,competition\nNobody,Chess")
    parameters, bodies = true_values(cast.admin.api)
    token = cast.admin.account.issue_token()
    headers = {"Authorization": f"Token {token}", "Accept-Encoding": "identity"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", WSGIHandler(), headers=headers)
    operations = [each.ok() for each in schema.get_all_operations()]
    faults, answered = {}, set()

    # Deleting goes last, so that the others have their rows.
    for operation in sorted(operations, key=lambda each: each.method == "delete"):

        @settings(
            max_examples=(12 if operation.body else 5) * EFFORT,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(calls(operation, parameters, bodies))
        def call(case):
            # The client cannot put a lone surrogate into an address or a form.
            with suppress(UnicodeEncodeError):
                response = case.call(headers=headers)
                if response.status_code < 300:
                    answered.add(case.operation.label)
                try:
                    case.validate_response(response, CHECKS)
                except FailureGroup as group:
                    crash = caplog.records[-1].exc_info[1] if response.status_code >= 500 else ""
                    what = f"{case.operation.label}: {group.exceptions[0].title} {crash!r:.60}"
                    faults.setdefault(what, group.message)

        call()

    if EFFORT > 1:
        finish_runs()
        faults |= {
            each.getMessage(): str(each.exc_info)
            for each in caplog.records
            if "crashed" in each.msg
        }
    assert not faults, "\n".join(f"{what}\n{how:.900}" for what, how in faults.items())
    # Refusals alone would prove little.
    assert len(answered) > 0.8 * len(operations)
