from datetime import date, timedelta

import pytest

from employment.models import Employer
from graduates.merging import merge_named
from postings.facts import Facts, keywords
from postings.models import JobMark, Posting
from tests.actions import bring, command, exported, refusal, student, undo
from tests.postings.conftest import posting

pytestmark = pytest.mark.usefixtures("office")


def test_only_identical_postings_merge():
    source = bring(
        "postings",
        """
        title,employer,city,closes_on
        Analyst,Acme,Wuhan,2030-01-05
        ANALYST , acme,wuhan,2030-03-01
        Analyst,Acme,Wuhan,
        Analyst,Acme,Xi'an,until filled
        Analyst,,Wuhan,
        """,
    )
    assert source.counts["new"] == 3
    assert Posting.objects.get(employer__name="Acme", closes_on__isnull=False).closes_on.month == 3
    again = bring("postings", "title,employer,city,closes_on\nAnalyst,,Wuhan,2031-01-01")
    assert (again.counts["new"], again.counts["changed"]) == (0, 1)


def test_until_filled_lifts_a_closing_date_and_an_empty_cell_does_not():
    def still_open():
        return sorted(Posting.objects.open().values_list("title", flat=True))

    rows = "Clerk,2020-01-31\n\nNurse,2020-01-31\nPorter,2020-01-31\nPorter,长期"
    bring("postings", f"title,closes_on\n{rows}")
    assert still_open() == ["Porter"]
    source = bring("postings", "title,closes_on\nClerk,Until filled\nNurse,\nChef,")
    assert (source.counts["new"], source.counts["changed"]) == (1, 1)
    assert still_open() == ["Chef", "Clerk", "Porter"]
    undo(source)
    assert still_open() == ["Porter"]


def test_a_file_of_titles_alone_imports():
    bring("postings", "职位名称\n数据分析师\n会计\n会计\n")
    assert sorted(exported("postings", "title")) == ["会计", "数据分析师"]


def test_a_description_in_several_columns_and_list_literals_becomes_one_text():
    bring(
        "postings",
        """
        positionName,Responsibilities,Minimum Qualifications,skillLables,link
        Analyst,Build reports.,A degree.,"['SQL', 'BI']",www.example.com/a
        """,
    )
    assert exported("postings", "description", "url") == [
        ("Build reports.\n\nA degree.\n\nSQL, BI", "https://www.example.com/a")
    ]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (",Acme,", "must be filled"),
        ("Analyst,Acme,javascript:alert(1)", "begins with https://"),
        ("Analyst,Acme,ask at the desk", "begins with https://"),
    ],
)
def test_bad_rows_are_named(row, said):
    assert said in refusal("postings", f"title,employer,url\nClerk,Acme,\n{row}")
    assert not Posting.objects.exists()


def test_an_export_imports_again_unchanged_and_undo_takes_it_back():
    text = 'title,employer,description,salary,closes_on\n=1+1,Acme,"<b>Two</b>\nlines",-,2030-01-01'
    source = bring("postings", text)
    assert bring("postings", command("export_records", "postings")).counts["unchanged"] == 1
    assert Posting.objects.get().description == "<b>Two</b>\nlines"
    undo(source)
    assert not Posting.objects.exists()
    assert not Employer.objects.exists()


def test_merging_employers_merges_their_identical_postings(cast, jobs):
    bring("postings", "title,employer\nClerk,Acme\nClerk,Acme Ltd\nPorter,Acme Ltd")
    theirs = posting("Clerk", employer__name="Acme Ltd")
    JobMark.objects.create(student=student("S1"), posting=theirs, reaction="saved")
    kept, duplicate = Employer.objects.filter(name__startswith="Acme")
    merge_named(kept=kept, duplicates=[duplicate], by=cast.admin.account)
    assert JobMark.objects.get().posting == Posting.objects.get(title="Clerk", employer=kept)
    assert bring("postings", "title,employer\nPorter,Acme Ltd").counts["unchanged"] == 1


def test_merging_employers_keeps_the_copy_that_is_open_longest(cast, jobs):
    rows = f"Clerk,Acme,2020-01-31\nClerk,Acme Ltd,{date.today() + timedelta(30)}"
    bring("postings", f"title,employer,closes_on\n{rows}")
    JobMark.objects.create(student=student("S1"), posting=posting("Clerk"), reaction="saved")
    kept, duplicate = Employer.objects.filter(name__startswith="Acme")
    merge_named(kept=kept, duplicates=[duplicate], by=cast.admin.account)
    assert JobMark.objects.get().posting == Posting.objects.open().get(title="Clerk", employer=kept)


def test_a_posting_is_open_on_its_closing_date_and_not_after():
    today = date.today()
    bring("postings", f"title,closes_on\nToday,{today}\nYesterday,{today - timedelta(1)}")
    assert [each.title for each in Posting.objects.open()] == ["Today"]


def test_the_english_reference_file_has_one_untitled_row(reference_data):
    data = (reference_data / "jobs" / "postings-en.csv").read_bytes()
    assert "Title |  | This cell must be filled." in refusal("postings", data)
    counts = bring("postings", data, skip_bad_rows=True).counts
    assert (counts["new"], counts["bad"]) == (1250 - 123 - 1, 1)


def test_the_chinese_reference_file_imports(cast, reference_data):
    bring("postings", (reference_data / "jobs" / "postings-zh.csv").read_bytes())
    listed = cast.robot.api.get("/api/v1/postings/?page_size=1000").json()["results"]
    assert all(each["extracted"]["salary_from"] >= 1000 for each in listed)
    assert all(each["extracted"]["degree"] and each["city"] for each in listed)
    assert not any("['" in each["description"] for each in listed)


@pytest.mark.parametrize(
    ("header", "cell", "stored", "monthly"),
    [
        ("年薪(万)", "18-24", "18-24万/年", 20_000),
        ("薪资（万元/年）", "6", "6万/年", 5_000),
        ("月薪(K)", "8-12", "8-12k", 12_000),
        ("月薪(K)", "1.2万", "1.2万", 12_000),
        ("日薪", "1200", "1200/天", None),
        ("年薪", "面议", "面议", None),
        ("Salary (annual)", "12000", "12000/year", 1_000),
        ("Salary (annual)", "3000 a month", "3000 a month", 3_000),
        ("Annual salary (£000)", "30-36", "£30-36k/year", 3_000),
        ("Salary (USD)", "60000", "USD 60000", 5_000),
        ("Monthly salary ($)", "15000-18000", "$15000-18000/month", 18_000),
        ("月薪", "100000", "100000/月", 100_000),
        ("Pay (hourly)", "$25", "$25/hour", None),
    ],
)
def test_a_salary_takes_the_units_of_its_header(header, cell, stored, monthly):
    bring("postings", f"title,{header}\nClerk,{cell}")
    facts = Facts(Posting.objects.get(), keywords())
    assert (facts.salary, facts.salary_to) == (stored, monthly)


def test_an_export_opens_no_closed_posting_in_another_installation(cast):
    bring("postings", "title,closes_on\nClosed,\nUnseen,\nPast,2020-01-31")
    cast.owner.browser.post("/jobs/new/", {"title": "Typed", "description": "One\r\ntwo"})
    Posting.objects.filter(title="Closed").update(state="closed")
    Posting.objects.filter(title="Unseen").update(seen_on=date.today() - timedelta(22))
    export = command("export_records", "postings")
    assert bring("postings", export).counts["unchanged"] == 2
    Posting.objects.all().delete()
    bring("postings", export)
    assert [each.title for each in Posting.objects.open()] == ["Typed"]
