from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradcast.importing.cell_types import Code, ColumnInFile, Email, PersonName, Text
from gradcast.importing.dates import Date
from gradcast.importing.numbers import MonthlySalary, Number
from gradcast.importing.options import Options
from graduates.importers import cells


def read(cell_type, *texts, header="Header", **options):
    """The values, or else what the column objects to or asks."""
    column = ColumnInFile(header, list(texts), Options(**options))
    values, faults = cell_type.read_column(column)
    return " ".join([*faults.values(), *column.questions.values()]) or values


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2026-11-23",
            "2026/11/23",
            "2026.11.23",
            "20261123",
            "2026年11月23日",
            "２０２６－１１－２３",
        ),
        *("23/11/2026", "11/23/2026", "23.11.2026", "23 Nov 2026", "November 23rd, 2026"),
        *("23-Nov-26", "Monday, 23 November 2026", "2026-11-23 14:05:00", "2026-11-23T14:05:00Z"),
        *(
            "11/23/2026 2:05 PM",
            "46349",
            "46349.5",
            "26年11月23日",
            "11/23/26",
            "2026年11月23日星期一",
        ),
    ],
)
def test_spellings_of_a_date(text):
    assert read(Date(), text) == [date(2026, 11, 23)]


@pytest.mark.parametrize(
    "text", ["2026-05", "2026.5", "2026年5月", "May 2026", "05/2026", "202605"]
)
def test_a_month_counts_as_its_first_day(text):
    assert read(Date(), text) == [date(2026, 5, 1)]


def test_the_column_settles_the_order_of_day_and_month():
    assert read(Date(), "03/11/2026", "25/11/2026")[0] == date(2026, 11, 3)
    assert read(Date(), "03/11/2026", "11/25/2026")[0] == date(2026, 3, 11)
    assert read(Date(), "05/05/2026") == [date(2026, 5, 5)]


def test_an_order_that_cannot_be_told_is_asked():
    assert "11 March 2026 or 3 November 2026" in read(Date(), "03/11/2026")
    assert read(Date(), "03/11/2026", date_order="dmy") == [date(2026, 11, 3)]
    assert "mixes" in read(Date(), "25/11/2026", "11/25/2026")


def test_october_that_lost_its_zero_is_not_taken_for_january():
    assert "October" in read(Date(), "2025.1")
    assert read(Date(), "2025.1", "2025.10") == [date(2025, 1, 1), date(2025, 10, 1)]


@pytest.mark.parametrize("text", ["2026-02-30", "soon", "1899-01-01", "12", "9999-12-31"])
def test_what_is_no_date(text):
    assert "real date" in read(Date(), text)


@given(
    st.dates(date(1990, 1, 1), date(2030, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%b %d, %Y"]),
)
def test_a_date_is_read_right_or_asked_about(day, form):
    result = read(Date(), day.strftime(form))
    assert result == [day] or ("/" in form and day.day <= 12 and "may be" in result)


@pytest.mark.parametrize(
    "text", ["88.5", "88,5", "88.50", "88,500", "８８．５", "8.85E+01", "88.5分"]
)
def test_spellings_of_a_score(text):
    assert read(Number(0, 100, ("分",)), text) == [88.5]


def test_the_column_settles_the_decimal_mark():
    assert read(Number(), "1,234", "2.5") == [1234, 2.5]
    assert read(Number(), "1,234", "2,5") == [1.234, 2.5]
    assert read(Number(), "1.234", "1.234,5") == [1234, 1234.5]
    assert "decimal mark" in read(Number(), "1,234")
    assert read(Number(), "1,234", decimal_mark="point") == [1234]


@given(st.integers(-(10**9), 10**9), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_numbers(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read(Number(), text) == [cents / 100]


@pytest.mark.parametrize(
    "text",
    [
        *("8000", "8,000", "8.000", "8 000", "8000.00", "8.000,00", "¥8,000", "$8,000.00", "8k"),
        *(
            "8K",
            "8千",
            "0.8万",
            "8000元/月",
            "RMB 8000",
            "6k-10k",
            "6-10k",
            "6000~10000",
            "8,000 €",
        ),
        *("96000/year", "年薪9.6万", "8000 per month", "8k·13薪"),
    ],
)
def test_spellings_of_a_salary(text):
    assert read(MonthlySalary(), text) == [8000]


def test_a_salary_header_can_carry_the_unit():
    assert read(MonthlySalary(), "8", header="月薪（千元）") == [8000]
    assert read(MonthlySalary(), "9.6", header="年薪(万元)") == [8000]
    assert read(MonthlySalary(), "96000", header="Salary (annual)") == [8000]


def test_salaries_that_say_nothing_or_too_little():
    assert read(MonthlySalary(), "面议", "N/A") == [None, None]
    assert "amount" in read(MonthlySalary(), "-8000")
    assert "amount" in read(MonthlySalary(), "200/day")


def test_codes_stay_text():
    assert read(Code(), "007", "12345.0", "1,234,567", "'A01", "１２３", "12E45") == [
        *("007", "12345", "1234567", "A01", "123", "12E45")
    ]


@pytest.mark.parametrize(
    "texts",
    [["9.90101E+17"], ["9,90101E+17"], ["1E+17"], ["990101200501011000", "990101200502022000"]],
)
def test_lost_digits_are_refused_with_the_remedy(texts):
    assert "Format the column as Text" in read(Code(), *texts)


def test_na_and_none_are_names_but_not_majors():
    assert read(PersonName(), "NA", "None", "Nan", "N/A") == ["NA", "None", "Nan", None]
    assert read(Text(), "NA", "NULL", "-", "#N/A") == [None] * 4


def test_a_failed_formula_is_no_value():
    assert "formula" in read(Text(), "#REF!")


def test_email():
    assert read(Email(), "a@example.edu") == ["a@example.edu"]
    assert "email" in read(Email(), "a@")


@pytest.mark.parametrize(
    ("cell_type", "texts", "value"),
    [
        (cells.GENDER, ["F", "female", "FEMALE", "女", "2", "2.0"], "female"),
        (cells.CLASS_CADRE, ["Yes", "Y", "TRUE", "1", "是", "√", "班长"], True),
        (cells.CLASS_CADRE, ["no", "N", "False", "0", "否", "无"], False),
        (cells.ENGLISH_LEVEL, ["cet6", "CET 6", "六级", "Through CET-6", "四级、六级"], "CET-6"),
        (cells.ENGLISH_LEVEL, ["CET-4", "通过四级", "大学英语四级（512）"], "CET-4"),
        (cells.ENGLISH_LEVEL, ["None", "未通过", "Fail", "未通过四级"], "none"),
        (cells.ENGLISH_LEVEL, ["ielts 6.5", "雅思6.5"], "IELTS 6.5"),
        (cells.STANDING, ["Withdrawn", "退学"], "withdrawn"),
        (cells.GraduationYear(), ["2027", "2027届", "27届", "Class of 2027", "2027.0"], 2027),
        (cells.GraduationYear(), ["2026-2027", "2026/27", "2027-06-30", "2027年6月"], 2027),
    ],
)
def test_roster_words(cell_type, texts, value):
    assert read(cell_type, *texts) == [value] * len(texts)


def test_roster_words_that_would_be_guesses():
    assert "year of entry" in read(cells.GraduationYear(), "2023级")
    assert "Write one of" in read(cells.GENDER, "0")
    assert "Write one of" in read(cells.ENGLISH_LEVEL, "未通过六级")
    assert "Write one of" in read(cells.CLASS_CADRE, "-1")


@given(
    st.text("0123456789.,-/ :eE+k万年月届²٣", min_size=1, max_size=14).map(str.strip),
    st.sampled_from([Date(), Number(), MonthlySalary(), Code(), cells.GraduationYear()]),
)
def test_any_text_gives_a_value_or_a_remedy(text, cell_type):
    result = read(cell_type, text)
    assert result.endswith(".") if isinstance(result, str) else len(result) == 1
