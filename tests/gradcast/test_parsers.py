"""Whatever a parser is given, it reads it or refuses it."""

import csv
import io
import math
import re
import zipfile
from contextlib import suppress
from functools import cache
from urllib.parse import parse_qsl, urlencode, urlsplit

import openpyxl
import pytest
import xlwt
from bs4 import BeautifulSoup
from django.conf import settings as configured
from django.core.management import CommandError
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from courses.terms import term_order
from gradcast.errors import RefusalError
from gradcast.importing.cell_types import ColumnInFile
from gradcast.importing.declaration import importer_for
from gradcast.sheets.cells import clean
from gradcast.sheets.reading import read_table
from gradcast.spelling import split_aliases
from graduates.models import Student
from mining.studies.table_cells import read_texts
from postings.collecting.markup import text_of
from postings.collecting.parsing import UnreadableError, parsed
from postings.collecting.schema_org import job_postings
from postings.extraction.demands import DEGREES, is_for_the_experienced, lowest_degree
from postings.extraction.pay import monthly_range, pay_in, with_units_of
from tests.actions import attempt, bring, command, saved, student, workbook
from tests.fuzzing import AWKWARD_NUMBERS, AWKWARD_TEXTS, EFFORT, spoil, telling_texts
from tests.gradcast.backups.test_backups import rewritten
from tests.gradcast.sheets.files import cell, ods_members, zipped
from tests.routes import routes

cells = telling_texts.map(clean)


def examples(count):
    return settings(max_examples=count * EFFORT)


def test_every_cell_type_gives_a_value_or_a_fault(office):
    columns = [each for kind in configured.IMPORTERS for each in importer_for(kind).columns]
    kinds = {type(each.cell): each.cell for each in columns}.values()

    @examples(15)
    @given(cells, st.lists(cells, min_size=4, max_size=8, unique=True))
    def read(header, texts):
        for kind in kinds:
            values, faults = kind.read_column(ColumnInFile(header, texts))
            assert all(faults.values())
            assert all(math.isfinite(each) for each in values if isinstance(each, float))
        assert len(read_texts(header, texts, [])) == len(texts)

    read()


@examples(100)
@given(cells, cells)
def test_terms_pay_and_demands_in_any_text(text, other):
    assert sorted([term_order(text), term_order(other)])
    assert lowest_degree(text) in {"", *DEGREES}
    assert is_for_the_experienced(other, text) in {True, False}
    for pay in (pay_in(f"Salary {text}"), with_units_of(other, text)):
        assert all(end is None or 0 <= end <= 1e9 for end in monthly_range(pay))


GOOD_ROWS = {
    "graduates": {"student_id": "S1"},
    "grades": {"student_id": "S1", "course_code": "C1", "score": "80"},
    "awards": {"student_id": "S1", "competition": "Chess"},
    "outcomes": {"student_id": "S1", "destination": "10"},
    "summary": {"student_id": "S1"},
    "postings": {"title": "Clerk"},
    "partnerships": {"employer": "Acme", "year": "2024", "interns": "5"},
}


@pytest.mark.parametrize("kind", configured.IMPORTERS)
def test_any_headers_and_cells_are_imported_or_refused(office, kind):
    bring("graduates", "student_id\nS1")
    columns = importer_for(kind).columns
    known = st.sampled_from([n for c in columns for n in [c.name, *split_aliases(c.aliases)[:2]]])
    headers = known | st.tuples(known, telling_texts).map("".join) | telling_texts

    @examples(4)
    @given(st.dictionaries(headers, telling_texts, min_size=1, max_size=3))
    def bring_row(row):
        file, row = io.StringIO(), GOOD_ROWS[kind] | row
        csv.writer(file).writerows([row, row.values()])
        source = attempt(kind, file.getvalue().encode(), accept_new=True)
        assert source.state in {"applied", "refused"}

    bring_row()


@cache
def whole_workbooks():
    rows = [["id", "name", "score"], [17, "王伟", 0.5], [True, "=1+1", "#REF!"]]
    book, xls = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("S")
    for column, value in enumerate([*rows[0], *rows[1]]):
        sheet.write(column // 3, column % 3, value, xlwt.easyxf(num_format_str="0.00%"))
    sheet.write_merge(2, 3, 0, 0, "x")
    book.save(xls)
    styled = openpyxl.load_workbook(io.BytesIO(workbook(rows, merge=["A2:A3"])))
    styled.active["C2"].number_format = "0%"
    number = '<table:table-cell office:value-type="percentage" office:value="0.5"/>'
    spanned = cell('a<text:s text:c="2"/>b', 'table:number-rows-spanned="2"')
    repeated = cell("id", 'table:number-columns-repeated="2"')
    row = f'<table:table-row table:number-rows-repeated="2">{repeated}{spanned}{number}'
    return [saved(styled), zipped(ods_members(f"{row}</table:table-row>")), xls.getvalue()]


@st.composite
def with_other_bytes(draw, data):
    data = bytearray(data)
    places = [place for place, byte in enumerate(data[:-1]) if byte or data[place - 1]]
    for _ in range(draw(st.integers(1, 4))):
        place = places[draw(st.integers(0, 2**20)) % len(places)]
        data[place] = draw(st.sampled_from([0, 1, 127, 255]) | st.integers(0, 255))
    return bytes(data)


@st.composite
def with_other_values(draw, data):
    """Still a whole zip file, with another value of an attribute or an element in its XML."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    name = draw(st.sampled_from([n for n in members if re.search("sheet|book|style|content.x", n)]))
    spans = [each.span() for each in re.finditer(r'(?<==")[^"]*|(?<=>)[^<]+', members[name])]
    start, end = draw(st.sampled_from(spans))
    odd = ["", "A0", "B2:A1", "A1:ZZZ9999999", "AAAAAAAAAAAAAAAA1", *map(str, AWKWARD_NUMBERS)]
    value = draw(st.sampled_from(odd) | telling_texts)
    return zipped(members | {name: members[name][:start] + value + members[name][end:]})


@examples(150)
@given(st.data())
def test_a_damaged_workbook_gives_a_table_or_a_refusal(data):
    whole = data.draw(st.sampled_from(range(3)).map(whole_workbooks().__getitem__))
    ways = [with_other_bytes, *[with_other_values] * whole.startswith(b"PK")]
    with suppress(RefusalError):
        table = read_table(data.draw(st.one_of([way(whole) for way in ways])), len).table
        assert table.codes.shape == (len(table.row_numbers), len(table.headers))


MARKUP = [
    *(
        "<div itemscope itemtype=/JobPosting>",
        "<p itemprop=title>",
        "<p itemprop=url href=",
        "</p>",
    ),
    *("<i itemprop='baseSalary value' itemscope>", "<li>", "<td>", "</div>", "<!--", "<![", "<?"),
    *("<script type=application/ld+json>", '{"@type":"JobPosting","title":', "}", "</script>"),
    *("<meta charset=", "utf-16", "idna", "&#", "&#xD800;", "&#0;", "<textarea>", "\0", ">"),
]


@examples(100)
@given(
    st.lists(st.sampled_from(MARKUP) | telling_texts, max_size=12).map("".join),
    st.sampled_from([None, "gbk", "utf-16", "hex", "undefined", "unicode_escape", "no such"]),
)
def test_any_markup_gives_text_that_can_be_stored(markup, charset):
    with suppress(UnreadableError):
        page = parsed(markup.encode(), charset)
        postings = [text for each in job_postings(page) for n, text in each.items() if n != "url"]
        assert b"\0" not in "".join([text_of(page), *postings]).encode()


def test_a_damaged_backup_is_restored_or_refused(office, reinstall, tmp_path):
    bring("graduates", "student_id,name,major\nS1,Ann,Law")
    command("backup", file := tmp_path / "backup")

    @settings(examples(3), phases=[Phase.generate])
    @given(st.data())
    def restore(data):
        def change(members):
            name = data.draw(st.sampled_from(["manifest.json", *sorted(members)]))
            spoil(data.draw, members[name])

        reinstall()
        with suppress(CommandError):
            command("restore", rewritten(file, change))
            assert Student.objects.count() == 1

    restore()


def test_no_query_string_is_a_server_error(cast, busy, offline):
    """Each link and filter of each page, with one of its values replaced."""
    asked = {}
    for _, path in routes(student("N1")):
        answer = cast.admin.browser.get(path)
        if "html" not in answer.get("Content-Type", "") or path.startswith("/api/"):
            continue
        page = BeautifulSoup(answer.text, "html.parser")
        links = [urlsplit(each["href"]) for each in page.select("a[href*='?']")]
        queries = [(link.path or path, dict(parse_qsl(link.query))) for link in links]
        for form in page.select("form:not([method=post])"):
            fields = {each["name"]: each.get("value", "") for each in form.select("[name]")}
            queries.append((form.get("action", path), fields | {"page": "1"}))
        for address, query in queries:
            for name in query if address.startswith("/") else ():
                inner = tuple(dict(parse_qsl(query.get("where", ""))))
                asked[re.sub(r"\d+", "", address), name, inner] = address, query, name
    assert len(asked) > 100
    values = st.sampled_from([*AWKWARD_TEXTS, *map(str, AWKWARD_NUMBERS)]) | telling_texts

    @examples(100)
    @given(st.sampled_from(list(asked.values())), values, st.integers(0, 9))
    def ask(link, value, position):
        address, query, name = link
        value = value.encode(errors="surrogatepass")
        if inner := parse_qsl(query[name]):  # A report's figure is a query inside a query.
            value = urlencode(dict(inner) | {inner[position % len(inner)][0]: value})
        assert cast.admin.browser.get(address, query | {name: value}).status_code < 500

    ask()
