import io
from datetime import datetime

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from gradcast.errors import RefusalError
from gradcast.sheets import limits
from gradcast.sheets.cells import clean, column_letters, column_position, guard, guard_in_workbook
from gradcast.sheets.reading import WhichSheetError, read_table
from tests.actions import saved, workbook
from tests.gradcast.sheets.files import cell, open_document

CLEAN = [["id", "name", "score"], ["007", "王伟", "88.5"], ["008", "李娜", "71"]]


def score(row):
    return len({cell.lower() for cell in row} & {"id", "name", "score"})


def read(data, sheet=""):
    table = read_table(data if isinstance(data, bytes) else data.encode(), score, sheet).table
    return [table.headers, *map(list, zip(*map(table.cells, table.headers), strict=True))]


def text(separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030"])
@pytest.mark.parametrize("separator", [",", ";", "\t", ", "])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_separators_and_line_ends(encoding, separator, end):
    assert read(text(separator, end).encode(encoding)) == CLEAN


@pytest.mark.parametrize("name", ["José Muñoz", "Müller", "Zoë", "O’Brien", "Françoise Lefèvre"])
def test_western_windows_text(name):
    assert read(f"id,name\n1,{name}\n2,Ann Lee\n".encode("cp1252"))[1] == ["1", name]


def test_semicolons_in_a_cell_of_many_lines_do_not_pass_for_the_separator():
    assert read('id,name\n1,"a;b\nc;d\ne;f"') == [["id", "name"], ["1", "a;b\nc;d\ne;f"]]


def test_decimal_commas_do_not_pass_for_the_separator():
    assert read("id;score\n1;88,5\n2;71,0\n") == [["id", "score"], ["1", "88,5"], ["2", "71,0"]]


@pytest.mark.parametrize(
    "form",
    [
        "Graduates, by name\n\n{}",
        "sep=,\n{}",
        "Name\nPrinted 2026-11-03\n{}",
        "{}\n\n,,\n",
        "{}Total,2,159.5\n",
        "{},合计,159.5\n",
        "{}制表人：张三,,日期：2026-11-03\n",
        "{}Generated on 3 November 2026\n",
        "{}ID,NAME,SCORE\n",
        "{}-,,%\n",
        "Roster\n{}Page 1 of 2\nRoster\nid,name,score\n",
    ],
)
def test_rows_that_are_not_records_are_skipped_and_named(form):
    data = form.format(text()).encode()
    assert read(data) == CLEAN
    assert "Skipped" in read_table(data, score).table.notes[0]


def test_a_student_called_total_is_a_record():
    assert read("name,id\nTotal,S1\n") == [["name", "id"], ["Total", "S1"]]


@pytest.mark.parametrize(
    "protected", ['"=""007"""', '="007"', "'007", "\t007", "007\u00a0", "`007"]
)
def test_protected_cells(protected):
    assert read(f"id,name\n{protected},x\n")[1][0] == "007"


def test_an_apostrophe_that_belongs_to_a_name_stays():
    assert read("id,name\n1,'t Hooft\n")[1][1] == "'t Hooft"


@given(st.text("=+-@'`\"1a é\t王", max_size=8).map(clean).filter(lambda t: t == t.strip()))
def test_guarded_text_comes_back_and_never_starts_a_formula(cell):
    assert not guard(cell).startswith(("=", "+", "-", "@"))
    assert clean(guard(cell)) == clean(guard_in_workbook(cell)) == cell


@given(st.integers(0, 16_383))
def test_column_letters(position):
    assert column_letters(position) == openpyxl.utils.get_column_letter(position + 1)
    assert column_position(column_letters(position)) == position


def test_an_unclosed_quote_is_named_and_swallows_nothing():
    with pytest.raises(RefusalError, match=r"Row 2 .*quotation mark"):
        read('id,name\n1,"Ann\n2,Bo\n')


def test_typed_cells_read_as_they_show():
    rows = [["id", "a", "b", "c", "d"], [20230001, True, 1, datetime(2026, 11, 3), 0.1 + 0.2]]
    assert read(workbook(rows))[1] == ["20230001", "TRUE", "1", "2026-11-03", "0.3"]


def test_a_number_formatted_with_leading_zeros_keeps_them():
    book = openpyxl.Workbook()
    book.active.append(["id", "score"])
    book.active.append([17, 17])
    book.active["A2"].number_format = "000000"
    assert read(saved(book))[1] == ["000017", "17"]


def test_a_table_away_from_the_corner_keeps_its_row_numbers_and_merges():
    rows = [[], [], [None, None, "id", "name"], [None, None, "1", "Ann"], [None, None, "2"]]
    data = workbook(rows, merge=["D4:D5"])
    assert read(data) == [["id", "name"], ["1", "Ann"], ["2", "Ann"]]
    assert read_table(data, score).table.row_numbers.tolist() == [4, 5]


def test_a_header_two_rows_tall():
    rows = [["id", "Results", None], [None, "Maths", "Art"], ["1", 90, 80]]
    assert read(workbook(rows, merge=["A1:A2", "B1:C1"])) == [
        ["id", "Maths", "Art"],
        ["1", "90", "80"],
    ]


def test_the_sheet_with_the_table_is_found():
    assert read(workbook(Notes=[["Read me first"]], Empty=[], Data=CLEAN)) == CLEAN


def test_two_sheets_with_tables_ask_which():
    data = workbook(First=CLEAN, Second=CLEAN[:2])
    with pytest.raises(WhichSheetError, match="“First”, “Second”"):
        read(data)
    assert read(data, "second") == CLEAN[:2]
    with pytest.raises(RefusalError, match="The sheets are: First, Second"):
        read(data, "Third")


def test_ods_with_a_merged_cell():
    rows = [
        cell("id") + cell("name"),
        cell("01") + cell("Ann", 'table:number-rows-spanned="2"'),
        cell("02") + "<table:covered-table-cell/>",
    ]
    data = open_document("".join(f"<table:table-row>{row}</table:table-row>" for row in rows))
    assert read(data) == [["id", "name"], ["01", "Ann"], ["02", "Ann"]]


def test_ods_repeats_past_the_limit_are_refused_before_they_unfold():
    wide = cell("x", 'table:number-columns-repeated="900"')
    with pytest.raises(RefusalError, match="limit"):
        read(
            open_document(
                f'<table:table-row table:number-rows-repeated="999999">{wide}</table:table-row>'
            )
        )


@pytest.mark.parametrize("far", ["XFD1048576", "ZZ1000000"])
def test_a_stray_cell_far_away_is_refused_before_memory_is_taken(far):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[far] = "id", "x"
    with pytest.raises(RefusalError, match="stray cell"):
        read(saved(book))


@pytest.mark.parametrize(
    ("limit", "data"),
    [
        ("MAX_BYTES", text().encode()),
        ("MAX_ROWS", text().encode()),
        ("MAX_COLUMNS", text().encode()),
        ("MAX_CELLS", text().encode()),
        ("MAX_CELL_LENGTH", text().encode()),
        ("MAX_UNPACKED_BYTES", workbook(CLEAN)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_refuses(monkeypatch, limit, data):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(RefusalError, match="limit"):
        read(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\n,,\n", "empty"),
        (b"%PDF-1.7\n1 0 obj", "not a spreadsheet"),
        (b"<html><table><tr><td>id", "web page"),
        (workbook(CLEAN)[:900], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    ],
    ids=range(6),
)
def test_what_is_no_table_gets_its_cause(data, cause):
    with pytest.raises(RefusalError, match=cause):
        read(data)


@given(st.binary(max_size=200) | st.text(',;\t"\n\rid1 =', max_size=60).map(str.encode))
def test_any_bytes_give_a_table_or_a_refusal(data):
    try:
        rows = read(data)
    except RefusalError:
        return
    assert len(set(rows[0])) == len(rows[0])


@pytest.mark.parametrize(
    "record",
    [
        ["Sum", "2023003", "70"],
        ["SUM101", "7", "70"],
        ["Created in China", "S3", ""],
        ["* Ann Lee", "S3", ""],
    ],
)
def test_records_that_resemble_totals_or_notes_are_kept(record):
    rows = [["name", "id", "score"], ["Ann", "2023001", "80"], ["Bo", "2023002", "75"], record]
    assert read("\n".join(map(",".join, rows))) == rows


@pytest.mark.parametrize("heading", ["信息学院", "Faculty of Arts", "Law", "Class 2 (evening)"])
def test_a_heading_among_the_ids_is_skipped_and_named(heading):
    data = f"id,name,score\n{heading},,\n007,王伟,88.5\n{heading}\n008,李娜,71\n".encode()
    assert read(data) == CLEAN
    assert read_table(data, score).table.notes == ["Skipped 2 headings: rows 2, 4."]


def test_an_id_alone_in_its_row_is_a_record():
    assert read("id,name\n1,Ann\n2,Bo\nS-3\n")[3] == ["S-3", ""]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("id,Results,\n,Maths,Art", ["id", "Maths", "Art"]),
        ("id,Details,\n,name,score", ["id", "name", "score"]),
        ("id,Maths,,Art,\n,Mark,Rank,Mark,Rank", ["id", "Maths Mark", "Maths Rank", "Art Mark"]),
    ],
)
def test_a_tall_header_that_lost_its_merged_cells(header, names):
    headers, *records = read(f"{header}\n1,90,80\n")
    assert headers[: len(names)] == names
    assert [record[:3] for record in records] == [["1", "90", "80"]]


@pytest.mark.parametrize(
    "tables",
    [
        "id,name\n1,Ann\n2,Bo\nname,id\nCy,3\n",
        "id,Maths\n1,80\n2,70\nid,Art\n1,60\n",
        "id,name\n1,Ann\n2,Bo\nid,name,score\n3,Cy,80\n",
    ],
)
def test_a_second_table_with_other_columns_is_refused(tables):
    with pytest.raises(RefusalError, match="Row 4 starts another table"):
        read(tables)


def test_a_shifted_row_is_found_though_its_last_cell_is_blank():
    table = read_table(b"id,name,score\n1,Bo,7\n2,Lee, Ann,\n3,Cy,\n", score).table
    assert table.overlong.tolist() == [False, True, False]


def test_an_error_cell_reads_as_it_shows():
    assert read(workbook([["id", "score"], [1, "#DIV/0!"]]))[1] == ["1", "#DIV/0!"]


def test_a_percentage_reads_as_it_shows():
    book = openpyxl.Workbook()
    book.active.append(["id", "score"])
    book.active.append([1, 0.885])
    book.active["B2"].number_format = "0.0%"
    assert read(saved(book))[1] == ["1", "88.5%"]


def test_ods_numbers_read_as_they_show():
    def number(kind, value, shown):
        return cell(shown, f'office:value="{value}"').replace("string", kind)

    rows = [
        cell("id") + cell("score"),
        number("float", 17, "0017") + number("percentage", 0.885, "89%"),
    ]
    data = open_document("".join(f"<table:table-row>{row}</table:table-row>" for row in rows))
    assert read(data)[1] == ["0017", "88.5%"]


def test_a_stray_nul_is_dropped():
    assert read(text().replace("71", "71\0")) == CLEAN


def test_a_guessed_code_page_is_named_with_a_sample():
    notes = read_table("id,name\n1,José Muñoz\n".encode("cp1252"), score).table.notes
    assert "(cp1252) text, as in “José”" in notes[0]


def test_a_row_with_only_its_running_number_is_empty():
    assert read("No.,id,name\n1,007,Ann\n2,,\n3,,\n")[1:] == [["1", "007", "Ann"]]


def test_a_title_of_labels_and_values_is_no_header():
    assert read("Name,Class 2,Score,final,ID,F-7\nid,name\n1,Ann\n") == [
        ["id", "name"],
        ["1", "Ann"],
    ]


@pytest.mark.parametrize("footer", ["及格率,,100%", "Highest,,88.5", "辅导员签字：,,学院盖章："])
def test_statistics_and_signatures_are_no_records(footer):
    assert read(text() + footer) == CLEAN


def test_a_word_processors_line_break_keeps_words_apart():
    assert clean("Ann\x0bLee") == "Ann\nLee"


def test_a_row_of_units_joins_the_header():
    assert read("id,score\n,(%)\n1,80\n") == [["id", "score (%)"], ["1", "80"]]


@pytest.mark.parametrize("name", ["Jääskeläinen", "欧阳娜娜", "王伟"])
def test_a_short_file_in_utf8_is_never_taken_for_another_encoding(name):
    assert read(f"id,name\r\n2023000,{name}\r\n")[1] == ["2023000", name]


def test_a_value_that_recurs_in_full_rows_is_no_total():
    assert len(read("name,score\n" + "Average,70\nHigh,90\n" * 3)) == 7


def test_xls_with_formats_and_a_merged_cell():
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Grades")
    for column, header in enumerate(["id", "name", "score"]):
        sheet.write(1, column, header)
    sheet.write_merge(2, 3, 1, 1, "王伟")
    for row, (number, share) in enumerate([(17, 0.885), (18, 0.7)], 2):
        sheet.write(row, 0, number, xlwt.easyxf(num_format_str="000000"))
        sheet.write(row, 2, share, xlwt.easyxf(num_format_str="0.00%"))
    book.save(file)
    assert read(file.getvalue())[1:] == [["000017", "王伟", "88.5%"], ["000018", "王伟", "70%"]]
