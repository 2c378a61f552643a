import pytest
from hypothesis import given
from hypothesis import strategies as st

from postings.extraction.demands import is_for_the_experienced, lowest_degree
from postings.extraction.pay import monthly_range, pay_in
from postings.facts import Facts, keywords
from postings.models import Keyword, Posting


@pytest.mark.parametrize(
    ("pay", "least", "most"),
    [
        ("15k-30k", 15_000, 30_000),
        ("20K-40K·14薪", 20_000, 40_000),
        ("6-8k", 6_000, 8_000),
        ("8000-12000元/月", 8_000, 12_000),
        ("８０００", 8_000, 8_000),
        ("1.2万-1.5万", 12_000, 15_000),
        ("年薪24万", 20_000, 20_000),
        ("18-30万", 15_000, 25_000),
        ("8千以上", 8_000, None),
        ("$60,000 - $90,000", 5_000, 7_500),
        ("up to £36,000 per annum", None, 3_000),
        ("EUR 3000-4000/month", 3_000, 4_000),
        ("CNY 8000-9000/month", 8_000, 9_000),
        ("200元/天", None, None),
        ("$25/hour", None, None),
        ("面议", None, None),
    ],
)
def test_pay_as_a_monthly_range(pay, least, most):
    assert monthly_range(pay) == (least, most)


@pytest.mark.parametrize(
    ("text", "pay"),
    [
        ("Salary: $50,000 to $60,000 per year, plus bonus", "$50,000 to $60,000 per year"),
        ("薪资待遇：8k-12k，五险一金", "8k-12k"),
        ("Manage a budget of $200,000. Competitive salary and a 401k.", ""),
        ("Competitive pay. We have 5000 employees.", ""),
        ("The salary is reviewed in 2027.", ""),
        ("We run compensation for 3000 staff.", ""),
    ],
)
def test_only_pay_is_taken_for_pay(text, pay):
    assert pay_in(text) == pay


@given(
    st.integers(1, 90), st.integers(0, 9), st.sampled_from(["{}k-{}k", "{}-{}千", "{}000 to {}000"])
)
def test_any_range_in_a_text_is_read_back(least, more, spelling):
    text = f"A fine job.\nSalary: {spelling.format(least, least + more)} a month."
    assert monthly_range(pay_in(text)) == (least * 1000, (least + more) * 1000)


@given(st.text("0123456789.,-~ kw万千$年薪/月salary", max_size=30))
def test_no_text_gives_an_impossible_range(text):
    for least, most in (monthly_range(text), monthly_range(pay_in(f"salary {text}"))):
        assert least is None or most is None or 0 <= least <= most


@pytest.mark.parametrize(
    ("text", "degree"),
    [
        ("BA/BS degree. MBA preferred.", "bachelor"),
        ("Master’s or PhD in Physics", "master"),
        ("本科及以上学历，硕士优先", "bachelor"),
        ("博士研究生", "doctorate"),
        ("不限", "any"),
        ("Master MS Office as a scrum master", ""),
    ],
)
def test_the_lowest_degree(text, degree):
    assert lowest_degree(text) == degree


@pytest.mark.parametrize(
    ("title", "text", "is_so"),
    [
        ("Senior analyst", "", True),
        ("Analyst", "5+ years of relevant experience", True),
        ("Analyst", "1 year of experience. Preferred: 6 years of experience", False),
        ("分析师", "SQL\n\n3-5年", True),
        ("分析师", "2027年毕业，有实习经验", False),
        ("Analyst", "We were founded 20 years ago.", False),
    ],
)
def test_jobs_for_the_experienced(title, text, is_so):
    assert is_for_the_experienced(title, text) == is_so


def facts(description, **stated):
    return Facts(Posting(title="Job", description=description, **stated), keywords())


def test_skills_are_whole_words_in_either_language(office):
    text = "You excel in R&D, JavaScript and c++. 熟悉MySQL、机器学习和Excel。"
    assert facts(text).skills == ["JavaScript", "C++", "MySQL", "Machine learning", "Excel"]


def test_the_office_s_own_skills_count_at_once(office):
    assert facts("Knows bobbin lace").skills == []
    Keyword.objects.create(name="Lacemaking", aliases="bobbin lace")
    assert facts("Knows bobbin lace").skills == ["Lacemaking"]


def test_the_city_is_stated_or_labelled_or_the_only_one_named(office):
    assert facts("Location: Leeds", city="York").city == "York"
    assert facts("Location: Leeds\nOffices in London").city == "Leeds"
    assert facts("我们在杭州等你").city == "Hangzhou"
    assert facts("Offices in London and Paris").city == ""
