"""Markup, formulas and control characters, in every page, chart, email and export."""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from html import unescape
from ipaddress import ip_network
from itertools import product
from urllib.parse import urlencode, urljoin, urlsplit
from xml.etree import ElementTree

from django.apps import apps
from django.conf import settings as configured
from django.db import models
from django.urls import reverse

from gradcast.models import Import, Run
from mining.models import TrainedModel
from mining.tree_export import EXPORTS
from tests.actions import downloaded
from tests.hostile_office import MARK, make_hostile
from tests.postings.career_site import CareerSite
from tests.routes import routes

# Text that the product makes, or that may hold only letters, digits or one of some words.
NOT_FREE_TEXT = """
    Account.email Account.password Account.username AuditEntry.action AuditEntry.actor
    CareerPage.outcome Comparison.study Contact.author Destination.code EmployerSize.code
    EmployerType.code Erasure.digest Event.actor Forecast.study GivenSummary.basic_grade
    GivenSummary.competition_ability GivenSummary.practical_grade GivenSummary.professional_grade
    Import.kind Installation.key_fingerprint JobIndex.sentence_model JobIndex.stamp Layout.kind
    Layout.signature Link.key Posting.digest ReplacedForecast.study RetiredKey.sealed Run.job
    Run.language Run.step SavedFilter.page SavedFilter.query Sign.name Snapshot.created_by
    Student.email Student.english_level Student.id_card Submission.reviewed_by
    Submission.submitted_by Survey.site_url Token.digest TrainedModel.algorithm TrainedModel.study
    Outcome.overwritten Parcel.kind
"""
# What only some models and files have. The walk does not vouch for these.
NOT_FILLED = (
    "ReplacedForecast.predicted TrainedModel.caveat TrainedModel.make_up UploadedTable.sheet"
)


def unfilled_fields():
    for label in (
        "gradcast",
        "graduates",
        "courses",
        "employment",
        "mining",
        "postings",
        "partnerships",
    ):
        for model in apps.get_app_config(label).get_models():
            for field in model._meta.concrete_fields:
                is_text = isinstance(field, models.CharField | models.TextField)
                marked = {f"{field.name}__contains": "<x-y>"}
                if is_text and not field.choices and not model._base_manager.filter(**marked):
                    yield f"{model.__name__}.{field.name}"


def check_page(text):
    for raw in ("<x-y", MARK[:4]):
        before, found, _ = text.partition(raw)
        assert not found, before[-100:]
    for data in re.findall(r'<script[^>]* type="application/json">(.*?)</script>', text, re.DOTALL):
        json.loads(data)


def check_csv(text):
    rows = list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), strict=True))
    assert len(set(map(len, rows))) == 1
    assert not [cell for row in rows for cell in row if re.match(r"\s*([=+@]|-\D)", cell)]


def check_xml(text):
    """Returns its text."""
    root = ElementTree.fromstring(text)
    assert root.find(".//{*}x-y") is None
    # A chart names its cells by formulas, and nothing else has one.
    assert all(re.fullmatch(r"[^=!]+![$:A-Z\d]+", each.text) for each in root.iterfind(".//{*}f"))
    return "".join(root.itertext())


def check_dot(text):
    node = r'\d+ \[label="([^"\\\x00-\x1f]|\\[\\"n])*"\];'
    assert all(re.fullmatch(rf"  ({node}|\d+ -> \d+;)", line) for line in text.split("\n")[3:-2])


def check_plain(text):
    assert not re.findall("[\x00-\x08\x0b-\x1f]", text)


def check(answer):
    """Returns the kind of the answer, and its text."""
    body = downloaded(answer) if answer.streaming else answer.content
    kind = answer["Content-Type"].partition(";")[0]
    assert answer["X-Content-Type-Options"] == "nosniff"
    if body.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(body)) as book:
            return "xlsx", "".join(check_xml(book.read(name)) for name in book.namelist())
    CHECKS[kind](body.decode())
    return kind, body.decode()


CHECKS = {
    "text/html": check_page,
    "text/csv": check_csv,
    "image/svg+xml": check_xml,
    "text/vnd.graphviz": check_dot,
    "application/json": json.loads,
    "text/plain": check_plain,
}


def walk(browser, paths):
    """These addresses, and one of each kind that their pages link to."""
    waiting, seen = list(paths), set()
    for path in waiting:
        answer = browser.get(path)
        assert answer.status_code < 500, path
        # An import's file is the user's own, and goes back as it came.
        if answer.status_code != 200 or path.endswith("/file/"):
            continue
        yield path, answer
        for link in (
            () if answer.streaming else re.findall(r'<a [^>]*href="([/?][^"#]*)', answer.text)
        ):
            link = urlsplit(urljoin(path, unescape(link)))
            kind = re.sub(r"/\d+/", "/", link.path), bool(link.query), "export" in link.query
            if link.path.startswith("/admin/") and (
                link.query or link.path.endswith(("/add/", "/history/", "/delete/"))
            ):
                continue
            if kind not in seen and link.geturl() not in waiting:
                waiting.append(link.geturl())
            seen.add(kind)


def addresses(student):
    for name, path in routes(student):
        if name != "api:schema":  # It is slow, and has no records in it.
            yield path
        if name.startswith(("report ", "students", "week", "dashboard", "workbook", "annual")):
            yield f"{path}?cohort=all"
    yield from (
        "/admin/",
        "/admin/courses/grade/?q=x-y",
        "/students/?cohort=all&export=csv",
        "/office/audit/?export=csv",
    )
    for path in ("/students/", "/jobs/", f"{student.link.get_absolute_url()}"):
        yield f"{path}?{urlencode({'q': MARK, 'title': MARK})}"
    for kind in configured.IMPORTERS:
        yield from (f"/exports/{kind}/", f"/api/v1/exports/{kind}/?file_type=csv")
        yield f"/imports/templates/{kind}/"
    for each in (*Import.objects.all(), *Run.objects.all(), *TrainedModel.objects.all()):
        yield each.get_absolute_url()
    for model, file_type in product(TrainedModel.objects.all(), EXPORTS):
        yield reverse("export-model", args=[model.pk, file_type])


def test_what_users_write_stays_text_everywhere(cast, mailbox, settings):
    settings.COLLECTING_NETWORKS = [ip_network("127.0.0.1/32")]
    settings.COLLECTING_PAUSE_SECONDS = 0
    with CareerSite() as career_site:
        student = make_hostile(cast, career_site)
    [refused] = Run.objects.exclude(state="succeeded")
    assert "Several sheets" in refused.error
    assert set(unfilled_fields()) <= {*NOT_FREE_TEXT.split(), *NOT_FILLED.split()}

    showing = Counter()
    for path, answer in walk(cast.admin.browser, addresses(student)):
        try:
            kind, text = check(answer)
        except Exception as error:
            error.add_note(path)
            raise
        showing[kind] += "x-y" in text
        showing["chart"] += bool(re.search("data-chart.*x-y", text))
    # A walk that met none of the text would prove nothing.
    assert showing >= Counter({"text/html": 120, "xlsx": 15, "text/csv": 10, "chart": 8})
    assert showing >= Counter(list(CHECKS))

    assert sum(MARK in message.get_content() for message in mailbox) >= 3
    assert len({message["Subject"] for message in mailbox}) == 5
    for message in mailbox:
        assert (message.get_content_type(), message["Bcc"]) == ("text/plain", None)
        check_plain(message["Subject"] + message.get_content().replace("\r\n", "\n"))
