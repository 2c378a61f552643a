from unicodedata import normalize

from django.template.loader import render_to_string

from gradcast.charts import Chart
from tests.deployment import ROOT

NAMES = ["<img src=x>", "<b>a</b>", "{a|b}"]


def test_labels_legends_and_tooltips_show_markup_as_text(page):
    chart = Chart("Title", [(name, [1, 2, 3]) for name in NAMES], categories=NAMES)
    page.set_content(render_to_string("parts/chart.html", {"chart": chart}))
    page.add_style_tag(content=".chart { width: 600px; height: 300px }")
    for script in ("vendor/echarts/echarts.common.min.js", "gradcast/charts.js"):
        page.add_script_tag(path=ROOT / "gradcast" / "static" / script)

    def times_shown():
        texts = page.locator(".chart svg text").all_text_contents()
        return [[normalize("NFKC", text) for text in texts].count(name) for name in NAMES]

    assert times_shown() == [2, 2, 2]
    page.locator(".chart").hover(position={"x": 140, "y": 100})
    page.wait_for_function(
        "() => document.querySelector('.chart').textContent.split('<img').length > 4"
    )
    assert page.locator(".chart img, .chart b").count() == 0
    assert times_shown() == [4, 3, 3]
