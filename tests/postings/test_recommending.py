import gc
import random
import weakref
from datetime import date, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gradcast.errors import RefusalError
from gradcast.runs.models import Run
from graduates.erasing import erasing_job
from graduates.models import Cohort, Major, Student
from postings.facts import keywords
from postings.fitting import students_who_fit
from postings.indexing import current_catalogue, due_indexing, indexing_job, is_behind
from postings.models import IndexPart, JobIndex, Posting
from postings.profiles import clues_of
from postings.ranking import sentences
from postings.recommending import search
from tests.actions import THIS_YEAR, bring, finish_runs, student, tell
from tests.postings.conftest import OwnPage, posting, recommended, titles

pytestmark = pytest.mark.usefixtures("jobs")


def fitting(person, job):
    answer = person.api.get(f"/api/v1/postings/{job.pk}/students/").json()["results"]
    return {each["student_id"]: each["reasons"] for each in answer}


def test_the_major_and_strong_courses_choose_jobs_and_say_so(cast):
    first = recommended(cast.owner, "S1")[0]
    assert (first["posting"]["category"], first["reasons"]) == ("Law", ["Major: Law"])
    offers = recommended(cast.owner, "S2")
    assert {each["posting"]["category"] for each in offers} == {"Data"}
    assert all(each["reasons"] == ["Strong course: Databases"] for each in offers)


def test_jobs_of_similar_graduates_count_once_there_are_enough_to_name_nobody(cast):
    def graduate(count):
        people = [f"G{n}" for n in range(count)]
        bring("graduates", "student_id,major\n" + "".join(f"{n},Law\n" for n in people))
        lines = "".join(f"{n},10,Pastry chef\n" for n in people)
        bring("outcomes", f"student_id,destination,job_title\n{lines}")
        return {each["posting"]["title"]: each["reasons"] for each in recommended(cast.owner, "S1")}

    assert "Pastry chef" not in graduate(4)
    assert graduate(5)["Pastry chef"] == ["Graduates of this major work as: Pastry chef"]
    OwnPage("G0").post("privacy/", opted_out="on")
    assert "Pastry chef" not in titles(recommended(cast.owner, "S1"))
    assert "Pastry chef" in graduate(6)
    erasing_job(student("G1")).run_here()
    assert "Pastry chef" not in titles(recommended(cast.owner, "S1"))


def test_protected_attributes_play_no_part(cast):
    before = recommended(cast.owner, "S2")
    Student.objects.update(gender="female", origin="Chengdu", political_status="Nurse")
    assert recommended(cast.owner, "S2") == before


def test_wishes_for_work_a_city_and_a_salary(cast):
    def best(**wishes):
        page.post("wishes/", work="data analyst", **wishes)
        return recommended(cast.owner, "S3")[0]

    page = OwnPage("S3")
    there = best(cities="成都")
    assert there["posting"]["city"] == "Chengdu"
    assert there["reasons"] == ["Wish: data analyst", "In a wished city"]
    assert best(cities="beijing")["posting"]["city"] == "Beijing"
    assert best(lowest_salary=7_500)["posting"]["salary"] == "8k-12k"


def test_searches_saves_and_dismissals_update_the_profile(cast):
    page = OwnPage("S3")
    assert recommended(cast.owner, "S3") == []
    page.get(q="bake cakes")
    assert titles(recommended(cast.owner, "S3")) == ["Pastry chef"]
    page.react(posting("Ward nurse"), "saved")
    page.react(posting("Pastry chef"), "dismissed")
    [offer] = recommended(cast.owner, "S3")
    assert offer["posting"]["title"] == "Theatre nurse"
    assert offer["reasons"] == ["Like a saved job: Ward nurse"]


@pytest.mark.parametrize(
    "closed",
    [
        {"closes_on": date.today() - timedelta(1)},
        {"state": "closed"},
        {"state": "gone"},
        {"seen_on": date.today() - timedelta(22)},
    ],
)
def test_a_closed_posting_is_never_offered_though_it_is_still_indexed(cast, closed):
    first, second = (each["posting"] for each in recommended(cast.owner, "S1"))
    Posting.objects.filter(pk=first["id"]).update(**closed)
    top = cast.owner.api.get("/api/v1/recommendations/S1/?top=1").json()["results"]
    assert titles(top) == [second["title"]]
    page = OwnPage("S1")
    assert all(first["title"] not in page.get(q=q).text for q in ("", "lawyers"))
    assert page.get(f"jobs/{first['id']}/").status_code == 404
    sent = cast.owner.api.post(f"/api/v1/postings/{first['id']}/send/", {"student_id": "S1"})
    assert sent.status_code == 409
    assert len(due_indexing(date.today())) == 1


def test_an_empty_profile_unknown_words_and_an_empty_corpus(cast):
    page = OwnPage("S3")
    assert "The latest jobs" in page.get().text
    assert "No open posting matches these words." in page.get(q="zzyzx qwfp").text
    assert (
        "state their wishes" in cast.owner.browser.get(f"/students/{student('S3').pk}/offers/").text
    )
    Posting.objects.all().delete()
    cast.admin.browser.post("/jobs/index/")
    assert [run.state for run in finish_runs()] == ["succeeded"]
    assert recommended(cast.owner, "S1") == []
    assert "There are no new jobs" in page.get().text


def test_a_posting_from_the_form_or_the_api_is_indexed_by_one_run(cast):
    cast.owner.browser.post("/jobs/new/", {"title": "Law clerk", "employer_name": "lex"})
    for _ in range(2):
        made = cast.owner.api.post("/api/v1/postings/", {"title": "Law librarian"}).json()
    assert (made["is_open"], made["employer"]) == (True, None)
    assert is_behind()
    assert Run.objects.filter(state="queued").count() == 1
    finish_runs()
    assert not is_behind()
    assert sorted(titles(recommended(cast.owner, "S1"))[:2]) == ["Law clerk", "Law librarian"]
    assert posting("Law clerk").employer.name == "Lex"


def test_the_posting_s_dialog_has_a_heading_and_one_box_for_the_title(cast):
    dialog = cast.owner.browser.get("/jobs/new/", headers={"HX-Request": "true"}).text
    assert ">Add a posting</h2>" in dialog
    assert dialog.count('name="title"') == 1


def test_the_api_edits_closes_and_refuses(cast):
    def patch(person, **told):
        return person.api.patch(address, told, content_type="application/json")

    address = f"/api/v1/postings/{posting('Data analyst').pk}/"
    changed = patch(cast.owner, salary="9k-10k", is_open=False).json()
    assert (changed["employer"], changed["is_open"]) == ("Acme", False)
    assert changed["extracted"] == {
        "skills": ["Databases", "SQL", "Excel"],
        "city": "Beijing",
        "salary_from": 9_000,
        "salary_to": 10_000,
        "degree": "",
    }
    assert patch(cast.owner, employer="Initech", city="Chengdu", salary="6k-7k").status_code == 409
    assert patch(cast.owner, url="javascript:alert(1)").status_code == 400
    assert [patch(who, title="x").status_code for who in (cast.robot, cast.viewer)] == [403, 403]
    assert len(cast.robot.api.get("/api/v1/postings/?is_open=true").json()["results"]) == 7


def test_only_unplaced_and_willing_students_fit_a_posting(cast):
    job = posting("Database administrator")
    assert fitting(cast.owner, job) == {"S2": ["Strong course: Databases"]}
    assert fitting(cast.teammate, job) == {}
    page = OwnPage("S3")
    page.post("wishes/", work="database administrator")
    assert list(fitting(cast.owner, job)) == ["S3", "S2"]
    page.post("privacy/", opted_out="on")
    tell(cast.owner, "S2", "10", employer="Acme")
    assert fitting(cast.owner, job) == {}


def test_the_fit_follows_every_change_to_the_records(cast):
    job = posting("Database administrator")
    bring("grades", "student_id,course_code,score\nS1,C1,80\nS2,C1,61\nS2,C2,95")
    assert fitting(cast.owner, job) == {"S1": ["Strong course: Databases"]}
    bring("awards", "student_id,competition\nS3,National Database Contest")
    assert fitting(cast.owner, job)["S3"] == ["Award: National Database Contest"]
    tell(cast.admin, "S1", "70")
    assert "S1" in fitting(cast.owner, job)
    Cohort.objects.update(state="closed")  # As at midnight: nothing announces it.
    assert "S1" not in fitting(cast.owner, job)


@pytest.mark.parametrize("many", [1, 1000])
def test_the_packed_strengths_rank_as_each_student_s_own_clues_do(cast, monkeypatch, many):
    monkeypatch.setattr("postings.fitting._MANY", many)
    dice, job = random.Random(0), Posting.objects.to_show().get(pk=posting("Data analyst").pk)
    courses = ["SQL", "Excel reports", "Databases", "Databases Lab", "Internship", "Baking", "Law"]
    majors = ["Data analysis", "Nursing", ""]
    numbers = [f"L{n}" for n in range(40)]
    lines = [f"{each},{dice.choice(majors)},{THIS_YEAR}" for each in numbers]
    bring("graduates", "\n".join(["student_id,major,cohort", *lines]))
    lines = [
        f"{each},{course},professional,{dice.randint(50, 99)}"
        for each in numbers
        for course in dice.sample(courses, 5)
    ]
    bring("grades", "\n".join(["student_id,course_name,course_type,score", *lines]))
    for each in numbers[:3]:
        OwnPage(each).post("wishes/", work="analyst, nurse")

    catalogue = current_catalogue()
    position = catalogue.positions_of([job.pk])[job.pk]
    worth = {}
    for key, clues in clues_of(
        list(Student.objects.values_list("pk", flat=True)), keywords()
    ).items():
        interests = [each.interest for each in clues]
        worth[key] = catalogue.ranker.affinity(interests, position) @ [i.weight for i in interests]
    ranked = [worth[each.student.pk] for each in students_who_fit(job, Student.objects.all(), 100)]
    assert len(set(ranked)) > 10
    assert ranked == pytest.approx(sorted(filter(None, worth.values()), reverse=True))
    assert fitting(cast.owner, job).keys() <= {"S1", "S2", "S3"}


def test_fitting_takes_no_more_queries_for_more_students(cast):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert fitting(cast.admin, job)
        return len(made)

    job = posting("Paralegal")
    queries()
    few = queries()
    lines = "".join(f"L{n},Law,{THIS_YEAR}\n" for n in range(40))
    bring("graduates", f"student_id,major,cohort\n{lines}")
    assert queries() == few


def test_a_sent_job_is_mailed_once_logged_and_on_the_student_s_page(cast, mailbox):
    address = f"/students/{student('S1').pk}/offers/{posting('Paralegal').pk}/"
    for _ in range(2):
        cast.owner.browser.post(address)
    [mail], [contact] = mailbox, student("S1").contacts.all()
    assert (contact.channel, contact.note) == ("email", "Sent a job: Paralegal, Lex")
    page = OwnPage("S1")
    assert f"https://careers.example.edu{page.address}" in mail.get_content()
    assert [each.posting.title for each in page.get().context["sent"]] == ["Paralegal"]
    assert "Paralegal" not in titles(recommended(cast.owner, "S1"))


def test_a_job_that_could_not_be_mailed_is_not_logged_as_sent(cast, mailbox, settings):
    address = f"/api/v1/postings/{posting('Paralegal').pk}/send/"
    settings.EMAIL_USE_TLS = True  # The server offers none.
    assert cast.owner.api.post(address, {"student_id": "S1"}).status_code == 409
    assert not student("S1").contacts.exists()
    settings.EMAIL_USE_TLS = False
    assert cast.owner.api.post(address, {"student_id": "S1"}).json() == {"emailed": True}
    assert cast.owner.api.post(address, {"student_id": "S2"}).json() == {"emailed": False}


def test_the_skills_that_postings_ask_of_a_major(cast):
    major = Major.objects.create(name="Data analyst")
    assert f"/majors/{major.pk}/skills/" in cast.admin.browser.get("/curriculum/").text
    asked = cast.viewer.browser.get(f"/curriculum/majors/{major.pk}/skills/").context["asked"]
    assert dict(asked.skills)["SQL"] == 2


def test_a_course_s_form_and_a_major_s_commonest_word_recommend_nothing(cast):
    bring("postings", "title\nSales internship\n平面设计\n应用开发\n应用运维\n化学分析员")
    bring("graduates", "student_id,major\nS3,应用化学")
    bring("grades", "student_id,course_name,score\nS3,Internship,90\nS3,毕业设计,90")
    assert titles(recommended(cast.owner, "S3")) == ["化学分析员"]
    assert list(fitting(cast.owner, posting("化学分析员"))) == ["S3"]
    for title in ("Sales internship", "平面设计", "应用开发"):
        assert fitting(cast.owner, posting(title)) == {}


def test_a_long_posting_is_found_by_its_employer():
    bring("postings", f"title,employer,description\nWelder,Zenith,{'Weld steel. ' * 900}")
    assert [each.posting.title for each in search("Zenith", 5)] == ["Welder"]


def test_copies_of_one_job_do_not_fill_the_list(cast):
    bring("postings", "title,city\n" + "".join(f"Law clerk,Town {n}\n" for n in range(150)))
    assert {"Paralegal", "Trainee solicitor"} <= {*titles(recommended(cast.owner, "S1"))}


def test_a_student_who_wishes_only_for_a_city_gets_the_latest_there(cast):
    bring("postings", "title,city\nSommelier,Chengdu")
    OwnPage("S3").post("wishes/", cities="成都")
    offers = recommended(cast.owner, "S3")
    assert titles(offers)[0] == "Sommelier"
    assert sorted(titles(offers[1:])) == ["Data analyst", "Pastry chef"]
    assert all(each["reasons"] == ["In a wished city"] for each in offers)


def test_a_city_in_a_search_says_where_and_is_no_kind_of_work(cast):
    def found(words):
        return titles(
            cast.owner.api.get("/api/v1/postings/search/", {"q": words}).json()["results"]
        )

    assert found("nurse 武汉") == ["Ward nurse"]
    assert {*found("成都")} == {*found("jobs in chengdu")} == {"Pastry chef", "Data analyst"}
    assert "Ward nurse" in found("nurse Paris")
    OwnPage("S3").get(q="chef Chengdu")
    assert titles(recommended(cast.owner, "S3")) == ["Pastry chef"]


def test_the_index_follows_an_employer_s_name_and_the_list_of_cities(cast):
    bring("postings", "title,description\nWelder,Ships in Gdynia\nWelder,Bridges")
    crumb = posting("Pastry chef").employer
    crumb.name = "Zenith"
    crumb.save()
    finish_runs()
    assert [each.posting.title for each in search("Zenith", 5)] == ["Pastry chef"]
    cast.admin.browser.post("/admin/postings/keyword/add/", {"kind": "city", "name": "Gdynia"})
    finish_runs()
    assert [each.facts.city for each in search("welder in Gdynia", 5)] == ["Gdynia"]


def test_many_closed_postings_cost_queries_only_once(cast):
    bring("postings", "title\n" + "".join(f"Law clerk {n}\n" for n in range(10)))
    Posting.objects.exclude(title="Paralegal").update(state="closed")
    assert [each.posting.title for each in search("law", 1)] == ["Paralegal"]
    with CaptureQueriesContext(connection) as made:
        search("law", 1)
    assert sum("postings_posting" in each["sql"] for each in made) == 1


def test_a_replaced_index_leaves_memory_at_once(cast):
    OwnPage("S1").post("wishes/", cities="Wuhan")
    recommended(cast.owner, "S1")
    old = weakref.ref(current_catalogue())
    gc.disable()
    try:
        indexing_job().run_here()
        assert current_catalogue()
        assert old() is None
    finally:
        gc.enable()


def test_a_sentence_model_without_the_extra_is_named_and_the_old_index_serves(
    cast, settings, monkeypatch
):
    monkeypatch.setattr(sentences, "find_spec", lambda name: None)
    settings.SENTENCE_MODEL = "default"
    with pytest.raises(RefusalError, match=r"gradcast\[semantic\]"):
        indexing_job().run_here()
    assert is_behind()
    assert recommended(cast.owner, "S1")


def test_an_index_that_cannot_be_used_leaves_the_latest_jobs_and_is_built_again(cast):
    IndexPart.objects.update(content=b"of another release")
    JobIndex.objects.update(stamp="other")
    assert "The latest jobs" in OwnPage("S1").get().text
    [job] = due_indexing(date.today())
    job.run_here()
    assert recommended(cast.owner, "S1")


def test_a_first_index_is_stored_though_its_key_was_given_out_before():
    for _ in range(2):
        JobIndex.objects.all().delete()
        indexing_job().run_here()
    assert JobIndex.objects.get().postings == 8


def test_a_wish_comes_before_what_the_records_suggest(cast):
    bring("postings", "title\nLaw")
    OwnPage("S1").post("wishes/", work="cakes, flying, sailing, acting")
    assert titles(recommended(cast.owner, "S1"))[:2] == ["Pastry chef", "Law"]
