import pytest
from hypothesis import given
from hypothesis import strategies as st

from postings.extraction.demands import is_for_the_experienced, lowest_degree
from postings.extraction.pay import monthly_range, pay_in
from postings.facts import Facts, keywords
from postings.models import Keyword, Posting
from postings.subjects import subject_of_competition, subject_of_course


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
        ("€3 200 - €3 900", 3_200, 3_900),
        ("3.200,50", 3_200.5, 3_200.5),
        ("4.50E+03", 4_500, 4_500),
        ("8k-10k，周末双休", 8_000, 10_000),
        ("£30,000 plus 25 days' holiday", 2_500, 2_500),
        ("Annual salary: 60,000", 5_000, 5_000),
        ("£300 daily", None, None),
        ("日薪200元", None, None),
        ("£12 p/h", None, None),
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
        ("高中及以上", "secondary"),
        ("High school diploma or equivalent", "secondary"),
        ("招聘高中数学教师，提高职业素养，本科学历", "bachelor"),
        ("Teach in a high school in Leeds. Bachelor's degree.", "bachelor"),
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
        ("Analyst", "7 years of PR, media, or corporate communications experience", True),
        ("Analyst", "Five or more years' experience", True),
        ("Analyst", "SQL\n\n3-5 years", True),
        ("分析师", "三年以上相关工作经验", True),
        ("分析师", "一至三年工作经验", False),
        ("Intern to the Director", "", False),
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


@pytest.mark.parametrize(
    ("place", "wished", "is_there"),
    [
        ("成都市高新区", "chengdu", True),
        ("绵阳", "绵阳市", True),
        ("Leeds, UK", "leeds", True),
        ("Москва", "москва", True),
        ("Milwaukee", "UK", False),
        ("", "Leeds", False),
    ],
)
def test_a_wished_city_is_a_whole_name(office, place, wished, is_there):
    assert facts("", city=place).is_in(wished) == is_there


@pytest.mark.parametrize(
    ("name", "subject"),
    [
        *((each, "") for each in ("Internship II", "Senior Thesis", "Graduation Project")),
        *((each, "") for each in ("Field Work", "毕业设计（论文）", "生产实习（一）", "社会实践")),
        ("Databases Lab", "Databases"),
        ("数据库课程设计", "数据库"),
        ("中级财务会计", "财务会计"),
        *((each, each) for each in ("Project Management", "机械设计", "Social Work", "R", "C++")),
    ],
)
def test_the_subject_of_a_course(name, subject):
    assert subject_of_course(name) == subject


def test_the_subject_of_a_competition():
    assert subject_of_competition("第十届全国大学生数学建模竞赛") == "数学建模"
    assert subject_of_competition("National Student Robotics Contest") == "Robotics"
