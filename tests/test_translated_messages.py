"""What a reader of Chinese sees of imports, models and forecasts."""

import io
import re

import openpyxl
import pytest
from django.conf import settings
from django.urls import reverse
from django.utils import translation
from django.utils.html import strip_tags

from employment.models.codes import Coded
from gradcast.importing.cell_types import ColumnInFile
from gradcast.importing.declaration import all_importers
from gradcast.runs.models import Run
from gradcast.templatetags.display import without_flags
from mining.jobs import comparison_job
from mining.models import Forecast, TrainedModel
from mining.tree_export import export_model
from mining.wording import Wording
from tests.actions import attempt, bring, bring_history, downloaded, stored_records, train

pytestmark = pytest.mark.usefixtures("office")


@pytest.fixture
def browser(cast):
    cast.admin.account.language = "zh-hans"
    cast.admin.account.save()
    return cast.admin.browser


def in_chinese():
    return translation.override("zh-hans")


def headers_of(content):
    return [cell.value for cell in openpyxl.load_workbook(io.BytesIO(content)).worksheets[0][1]]


def test_a_refused_import_is_reported_in_chinese(browser):
    with in_chinese():
        source = attempt("graduates", "学号,性别\nS1,女\nS2,紫\n合计,2\n")
    page = browser.get(source.get_absolute_url()).text
    assert "无法识别。请填写以下之一：女, 男, 其他。" in page
    assert "已跳过 1 个合计行：第 4 行。" in page
    assert without_flags(source.run.error).endswith("有 1 行有误。请更正，或跳过它导入其余各行。")
    with translation.override("en-gb"):
        assert "1 of its rows is bad" in Run.objects.get(pk=source.run_id).error


def test_bad_rows_in_chinese_import_again_without_their_advice(browser):
    source = attempt("graduates", "学号,性别\nS2,紫\n")
    content = downloaded(browser.get(reverse("bad-rows", args=[source.pk])))
    assert headers_of(content) == ["学号", "性别", "修改建议"]
    again = attempt("graduates", content, accept_new=True)
    assert [each["field"] for each in again.report["columns"]] == ["student_id", "gender", "ignore"]


def test_reasons_and_rules_read_in_chinese(office):
    bring_history()
    model = train(bands=True)
    with in_chinese():
        forecast = Forecast.objects.get(student__number="N2")
        reason = Wording(model).reasons(forecast)[0]
        rules = export_model(model, "txt")
    assert reason.fact == "专业课成绩等级：一般。"
    assert re.fullmatch(
        r"情况相同的 60 名往届毕业生中，有 \d+ 人的去向为“未就业”。", reason.evidence
    )
    assert "如果 专业课成绩等级：一般 则 未就业" in rules
    assert not re.search("[A-Za-z]", rules)


def test_a_model_trained_in_english_is_read_in_chinese(office):
    bring_history(",Locker", lambda number: f",L{number}")
    pk = train(algorithm="ensemble").pk
    with in_chinese():
        model = TrainedModel.objects.get(pk=pk)
    assert any(note.startswith("未使用“Locker”。它像姓名一样") for note in model.notes)
    assert not re.search("[A-Za-z]", model.make_up)


def test_labels_stored_as_plain_english_are_read_in_chinese(office):
    bring_history()
    model = train()
    model.attributes = [each | {"label": str(each["label"])} for each in model.attributes]
    with in_chinese():
        assert model.labels["major"] == "专业"


@pytest.mark.parametrize("kind", settings.IMPORTERS)
def test_a_chinese_export_imports_again_unchanged(browser, kind):
    bring("graduates", "student_id,name,gender,major,cohort,class_cadre\nS1,Ann,F,Law,2020,yes\n")
    bring("grades", "student_id,course_code,course_type,attempt,score\nS1,C1,basic,resit,70\n")
    bring("awards", "student_id,competition,award_level\nS1,Moot,national first prize\n")
    bring("outcomes", "student_id,destination,employer,industry,city\nS1,10,Acme,Law,Wuhan\n")
    before = stored_records()
    for page in ("export", "import-template"):
        content = downloaded(browser.get(reverse(page, args=[kind])))
        assert not any(header.isascii() for header in headers_of(content))
        report = attempt(kind, content).report
        as_csv = downloaded(browser.get(reverse("export", args=[kind]), {"file_type": "csv"}))
        fields = as_csv.decode("utf-8-sig").splitlines()[0].split(",")
        assert [each["field"] for each in report["columns"]] == fields
        assert not report["problems"]
        assert stored_records() == before


def test_what_a_chinese_template_offers_is_understood(office):
    with in_chinese():
        for column in (each for importer in all_importers() for each in importer.columns):
            offered = column.cell.allowed()
            values, faults = column.cell.read_column(ColumnInFile(column.label, offered))
            assert not faults
            assert len(set(values) - {None}) == len(offered)


def test_a_default_name_in_chinese_is_one_of_its_spellings(office):
    with in_chinese():
        for row in (row for model in Coded.__subclasses__() for row in model.objects.all()):
            assert row.label in row.spellings


def test_pages_have_no_english_left(browser):
    bring_history()
    model, comparison = train(), comparison_job(algorithms=["id3"]).run_here()
    addresses = [
        *map(reverse, ["imports", "runs", "models", "mine", "classes"]),
        *(reverse(name, args=[model.pk]) for name in ("model", "model-card")),
        *(comparison.result_url, comparison.get_absolute_url()),
    ]
    names = "XLSX XLS ODS CSV TSV SVG DOT JSON AUC ROC Quinlan Law Art Maths file"
    allowed = {*names.split(), "corr", "priority", "correction", "fuzzy", "ensemble"}
    for address in addresses:
        main = re.search(r"<main.*</main>", browser.get(address).text, re.DOTALL)[0]
        text = strip_tags(re.sub(r"<script.*?</script>|&\w+;", "", main, flags=re.DOTALL))
        assert set(re.findall("[A-Za-z]{3,}", text)) <= allowed, address
