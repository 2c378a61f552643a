"""Every route, as every role."""

import io
import re
from datetime import date

import openpyxl
import pytest
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from employment.models import Snapshot
from graduates.models import College
from tests.actions import downloaded, listed, student
from tests.routes import routes

# Each line opens its routes to the roles of that line and of all below it.
RULES = {
    None: """health, ready, metrics, begin-sign-on, finish-sign-on, sign-in,
        language, forgotten-password, set-password, own-jobs, own-saved,
        own-job, own-react, own-wishes, own-courses, own-outcome, own-privacy, own-data""",
    "robot": """sign-out, change-password, api:schema, api:docs, api:student-list,
        api:student-detail, api:forecast-list, api:forecast-detail, api:forecast-change-list,
        api:model-list, api:model-detail, api:snapshot-list, api:placement, api:report placement,
        api:report destinations, api:curriculum, api:posting-list, api:posting-detail,
        api:posting-search""",
    "viewer": """home, profile, dashboard, week, students, student, what-if, save-filter week,
        save-filter students, delete-filter, act-together week, act-together students, models,
        model, model-card, export-model, comparison, api:model-tree, reports, workbook,
        annual-report, snapshots, api:workbook, report placement, report expected,
        report destinations, report associations, report hindsight, report quality,
        api:report expected, api:report associations, api:report hindsight, api:report quality,
        curriculum, advice, plan-change, student-advice, report graduation,
        api:report graduation, postings, posting, skills-asked, partnerships, partnership, scheme,
        partnership-study, api:partnership-list, api:partnership-detail, api:appraisal-list,
        api:partnership-participants, api:scheme-list, api:scheme-detail,
        api:partnership-study-list""",
    "owner": """act contact, act next-step, act outcome, act disagree, act opt-out, delete-contact,
        api:contact-list, api:submission-list, api:submission-detail, new-posting,
        edit-posting, close-posting, fitting-students, student-jobs, send-job, student-link,
        api:posting-students, api:posting-send, api:recommendation-detail""",
    "dean": """office, approvals, return-submission, api:submission-approve,
        api:submission-send-back, act assign, act standing, act change-id, act merge, act reveal,
        student-data, caseloads, change-caseloads assign, change-caseloads share,
        change-caseloads hand-over, end-share, imports, import, decide-import, import-file,
        undo-import, bad-rows, import-template, export, runs, run, run-progress, cancel-run,
        api:import-list, api:import-detail, api:import-apply, api:import-undo, api:import-bad-rows,
        api:export, api:run-list, api:run-detail, api:run-cancel, index-postings, surveys,
        new-survey, survey, survey-sheet, change-survey, new-partnership, edit-partnership,
        delete-partnership, edit-participants, edit-values, delete-appraisal""",
    "admin": """accounts, new-account, account, password-link, issue-token, revoke-token, audit,
        cohorts, set-cohort-state, majors, employers, classes, act erase, set-snapshot,
        delete-snapshot, train, mine, publish, api:model-publish, api:comparison-list,
        api:comparison-detail, plan, analyse-curriculum, career-pages, new-career-page, career-page,
        delete-career-page, close-year, edit-scheme, learn-partnerships, system, upkeep""",
}
ROLES = list(RULES)
LOWEST_ROLE = {name.strip(): role for role, names in RULES.items() for name in names.split(",")}
NOT_THERE_YET = {
    "bad-rows": {404},
    "api:import-bad-rows": {404},
    "api:partnership-study-list": {409},
}
NOT_SET_UP = {"metrics", "begin-sign-on", "finish-sign-on"}
# Nobody in the Law college's or the owner's reach has any of this.
OTHERS = re.compile(r"\bN[24]\b|Student [24]|Arts|told in confidence|Elsewhere Ltd")


def is_turned_away(response):
    to_sign_in = response.status_code == 302 and response.url.startswith("/sign-in/?next=")
    return to_sign_in or response.status_code in {401, 403}


def text_of(response):
    body = downloaded(response) if response.streaming else response.content
    if not body.startswith(b"PK"):
        return body.decode()
    return str([list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(body))])


def test_every_route_has_a_rule(busy):
    assert {name for name, _ in routes(student("N1"))} == set(LOWEST_ROLE)


@pytest.mark.parametrize("who", ROLES[:-1])
def test_each_route_admits_only_its_roles(cast, busy, who):
    client = getattr(cast, who).browser if who else Client()
    for name, path in routes(student("N1")):
        if ROLES.index(who) >= ROLES.index(LOWEST_ROLE[name]):
            assert not is_turned_away(client.get(path)), path
        else:
            answers = [r for r in (client.get(path), client.post(path)) if r.status_code != 405]
            assert answers, path
            assert all(map(is_turned_away, answers)), path
    assert is_turned_away(client.post("/api/v1/models/"))
    for model in admin.site._registry:
        page = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        assert client.get(page).status_code == 302


@pytest.mark.parametrize("language", ["en-gb", "zh-hans"])
def test_an_admin_opens_every_route(cast, busy, language):
    cast.admin.browser.post("/language/", {"language": language})
    for name, path in routes(student("N1")):
        expected = NOT_THERE_YET.get(name, {404} if name in NOT_SET_UP else {200, 405})
        asked = "?q=chess" * name.endswith("search")
        assert cast.admin.browser.get(path + asked).status_code in expected, path


@pytest.mark.parametrize("who", ["owner", "dean", "viewer", "robot"])
def test_no_route_tells_of_a_student_out_of_reach(cast, busy, who):
    person, other = getattr(cast, who), student("N2")
    if who != "owner":
        person.account.limit_to([College.objects.get(name="Law")])
    own = dict(routes(student("N1")))
    asks = ["", "?cohort=all", "?q=Student&search=Student&student_id=N2", "?cohort=all&export=xlsx"]
    asks += [
        f"?chosen={other.pk}",
        "?everyone=on&cohort=all",
        f"?snapshot={Snapshot.objects.get().pk}",
    ]
    for name, path in routes(other):
        if path != own[name]:
            answers = {
                each.status_code for each in (person.browser.get(path), person.browser.post(path))
            }
            assert answers <= {403, 404, 405}, path
        elif name != "api:schema":
            for ask in (
                asks if re.search("list|week|student|report|together|export", name) else [""]
            ):
                response = person.browser.get(path + ask)
                shown = text_of(response) if response.status_code == 200 else ""
                assert not OTHERS.search(
                    shown.replace(ask[1:].replace("&", "&amp;"), "").replace('value="N2"', "")
                ), path + ask


def test_the_same_walk_does_show_those_students_to_an_admin(cast, busy):
    showing = {
        name
        for name, path in routes(student("N1"))
        if (page := cast.admin.browser.get(path)).status_code == 200
        and OTHERS.search(text_of(page))
    }
    assert {"week", "students", "approvals", "export", "workbook", "api:contact-list"} <= showing
    assert {"fitting-students", "api:posting-students", "partnership"} <= showing


def test_acting_together_passes_over_another_s_student(cast, busy):
    ticked = f"chosen={student('N2').pk}&chosen={student('N3').pk}"
    posted = {"channel": "email", "on": date.today()}
    cast.owner.browser.post(f"/lists/week/together/?action=contact&{ticked}", posted)
    assert [student(n).contacts.filter(channel="email").count() for n in ("N2", "N3")] == [0, 1]
    assert (
        cast.owner.browser.post(f"/lists/week/together/?action=assign&{ticked}").status_code == 403
    )
    assert (
        cast.viewer.browser.post(f"/lists/week/together/?action=contact&{ticked}").status_code
        == 403
    )
    for path in ("/api/v1/contacts/", "/api/v1/submissions/"):
        assert (
            cast.owner.api.post(path, {"student_id": "N2", "destination": "10"}).status_code == 400
        )


def test_a_viewer_reads_nobody_s_notes(cast, busy):
    pages = [student("N2").get_absolute_url(), "/week/", "/students/?export=csv"]
    assert all("in confidence" not in text_of(cast.viewer.browser.get(each)) for each in pages)
    assert listed(cast.viewer, "/students/?q=N2") == ["N2"]
