import io
from types import SimpleNamespace

import openpyxl
import pytest

from mining.reports.expected import _cells
from tests.actions import THIS_YEAR, bring, downloaded


def test_the_workbook_is_laid_out_for_reading_and_printing(cast, worked):
    file = downloaded(cast.admin.browser.get(f"/reports/workbook/?cohort={THIS_YEAR}"))
    sheet = openpyxl.load_workbook(io.BytesIO(file)).worksheets[0]
    assert (sheet.page_setup.orientation, sheet.page_setup.fitToHeight) == ("landscape", 0)
    cells = {cell.value: cell for row in sheet.iter_rows() for cell in row}
    assert cells["Out of"].alignment.horizontal == "right"
    assert cells["known outcome / all graduates"].alignment.wrap_text
    assert sheet.column_dimensions["B"].width > 30
    axes = [chart.y_axis for chart in sheet._charts]
    assert {(a.numFmt.formatCode, a.scaling.min, a.scaling.max) for a in axes} == {("0%", 0, 1)}


def test_the_annual_report_tells_hidden_figures_from_missing_ones(cast):
    bring("graduates", f"student_id,cohort\nN1,{THIS_YEAR}")
    page = cast.admin.browser.get(f"/reports/annual/?cohort={THIS_YEAR}").text
    assert (page.count("too few students"), page.count("nothing to report")) == (1, 1)
    bring("outcomes", "student_id,destination\nN1,10")
    page = cast.admin.browser.get(f"/reports/annual/?cohort={THIS_YEAR}").text
    assert (page.count("too few students"), page.count("nothing to report")) == (2, 0)


def test_all_other_employers_are_listed_but_not_drawn(cast):
    bring("graduates", "student_id,cohort\n" + "\n".join(f"N{n},{THIS_YEAR}" for n in range(25)))
    lines = [f"N{n},10,Firm {n}" for n in range(25)]
    bring("outcomes", "\n".join(["student_id,destination,employer", *lines]))
    tables = cast.admin.browser.get("/reports/destinations/").context["tables"]
    shown = next(each for each in tables if each.table.key == "employers")
    assert shown.rows[-1][0] == "All others"
    assert shown.chart.categories == [name for name, _ in shown.rows[:-1]]


@pytest.mark.parametrize(
    ("target", "verdict"),
    [
        (0.7, "On course"),
        (0.799, "Too close to call"),
        (0.801, "Too close to call"),
        (0.9, "Likely to fall short"),
    ],
)
def test_an_interval_that_holds_the_target_has_one_verdict(target, verdict):
    so_far = {"students": 10, "placed": 5, "open": 5, "rate_so_far": 0.5}
    group = SimpleNamespace(**so_far, expected_rate=0.8, interval=(0.75, 0.85))
    assert _cells(group, target)["outlook"] == verdict
