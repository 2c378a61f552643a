"""Each limit, just past it and far past it, in a process whose memory and time are capped."""

import gzip
import io
import json
import multiprocessing
import resource
import struct
import sys
from contextlib import suppress
from importlib import import_module
from ipaddress import ip_network
from pathlib import Path

import pytest
import xlwt
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connections
from django.test import Client

from gradcast.errors import RefusalError
from gradcast.models import Account
from gradcast.sheets.cells import column_letters
from partnerships.models import Partnership
from postings.collecting.jobs import collecting_job
from postings.models import CareerPage
from tests.actions import bring
from tests.gradcast.sheets.files import Bomb, cell, ods_members, xlsx_members, zipped
from tests.postings.career_site import CareerSite

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")
MB = 2**20
# Beyond what the process has when it starts.
MEMORY, SECONDS = 500 * MB, 10


def run(*arguments):
    said = io.StringIO()
    try:
        call_command(*arguments, stdout=said, stderr=said)
    except CommandError as refusal:
        return f"{refusal} {said.getvalue()}"
    return "It was accepted."


def stored(content):
    file = Path("file")
    with file.open("wb") as stream:
        stream.truncate(content) if isinstance(content, int) else stream.write(content)
    return str(file)


def importing(content, kind="graduates"):
    return run("import_records", kind, stored(content), "--accept-new")


def mining(content):
    return run("mine", stored(content), "--target", "a")


def requesting(method, path, body=b"", content_type="application/json", **more):
    client = Client(raise_request_exception=False)
    client.force_login(Account.objects.get(username="admin"))
    answer = client.generic(method, path, body, content_type, **more)
    return answer.text if answer.status_code in {400, 409} else f"It gave {answer.status_code}."


def posting(path, posted, method="POST"):
    return requesting(method, f"/api/v1/{path}/", json.dumps(posted))


def collecting(page):
    settings.COLLECTING_NETWORKS = [ip_network("127.0.0.1/32")]
    settings.COLLECTING_PAUSE_SECONDS = 0
    with CareerSite() as site:
        site.pages["/"] = page
        stored_page = CareerPage.objects.create(url=f"{site.url}/")
        with suppress(RefusalError):
            collecting_job(stored_page).run_here()
    return CareerPage.objects.get().outcome


def gzipped(megabytes):
    return (
        200,
        {"Content-Encoding": "gzip"},
        gzip.compress(bytes(MB)) * megabytes + gzip.compress(b" "),
    )


def xlsx_to(rows, columns, written='<c r="{}">', sheets=1):
    """Two cells: the first, and a stray one."""
    stray = written.format(f"{column_letters(columns - 1)}{rows}")
    cells = f'<row r="1"><c r="A1"><v>1</v></c></row><row r="{rows}">{stray}<v>1</v></c></row>'
    return zipped(xlsx_members(cells, sheets=sheets))


def xlsx_with(part, *bomb, **more):
    return zipped(xlsx_members('<row><c r="A1"><v>1</v></c></row>') | {part: Bomb(*bomb, **more)})


def xlsx_with_text(part, length):
    inline, shared = '<c t="inlineStr"><is><t>|</t></is></c>', '<c t="s"><v>0</v></c>'
    members = xlsx_members(f"<row>{inline if part == SHEET else shared}</row>")
    members[STRINGS] = "<sst><si><t>|</t></si></sst>"
    head, tail = members[part].split("|")
    return zipped(members | {part: Bomb(head + "x" * (length % MB), "x", length // MB, tail)})


def ods_of(rows, columns, text="x"):
    cells = cell(text, f'table:number-columns-repeated="{columns}"')
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cells}</table:table-row>'
    return zipped(ods_members(row))


def ods_with(piece, megabytes, more=0):
    members = ods_members(f"<table:table-row>{cell('|')}</table:table-row>")
    head, tail = members["content.xml"].split("|")
    return zipped(members | {"content.xml": Bomb(head + piece * more, piece, megabytes, tail)})


def xls_to(columns):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("S")
    sheet.write(0, 0, "id")
    sheet.write(65_000, 200, "x")
    book.save(file)
    place = struct.pack("<HH", 65_000, 200)
    return file.getvalue().replace(place, struct.pack("<HH", 65_000, columns - 1))


def lines(header, row, count):
    return "\n".join([header, *map(row.format, range(count))]).encode()


def participants(count):
    bring("partnerships", "employer,year,interns\nAcme,2020,5")
    path = f"partnerships/{Partnership.objects.get().pk}/participants"
    return posting(path, {"student_ids": ["1"] * count}, "PUT")


STRINGS, SHEET, FORM = (
    "xl/sharedStrings.xml",
    "xl/worksheets/sheet1.xml",
    "application/x-www-form-urlencoded",
)
# What is tried; what the refusal says; the sizes, just past the limit and far past it; and how.
LIMITS = [
    ("file", "limit of 300 MB", [300 * MB + 1, 2**40], importing),
    ("file to mine", "limit of 300 MB", [300 * MB + 1, 2**40], mining),
    (
        "upload",
        "limit of 300 MB",
        [301 * MB + 1, 2**40],
        lambda n: requesting("POST", "/imports/", CONTENT_LENGTH=str(n)),
    ),
    ("CSV rows", "2,500,000 rows", [2_500_001, 20_000_000], lambda n: importing(b"1\n" * n)),
    (
        "CSV columns",
        "1,000 columns",
        [1_001, 500_000],
        lambda n: importing((b"ab," * (n - 1) + b"a\n") * 20),
    ),
    ("CSV row", "2,000,000 characters", [666_667, 15_000_000], lambda n: importing(b"ab," * n)),
    (
        "CSV row of many lines",
        "2,000,000 characters",
        [400_001, 9_000_000],
        lambda n: importing(b'"a\r",' * n),
    ),
    (
        "CSV cells",
        "50,000,000 cells",
        [50_000, 2_400_000],
        lambda n: importing(b"a," * 999 + b"a\n" + b"1\n" * n),
    ),
    ("CSV cell", "32,767 characters", [32_768, 1_900_000], lambda n: importing(b"id\n" + b"x" * n)),
    (
        "columns to mine",
        "1,000 columns",
        [1_001, 500_000],
        lambda n: mining(b"a," * (n - 1) + b"a"),
    ),
    ("XLSX rows", "2,500,000 rows", [2_500_001, 2**31], lambda n: importing(xlsx_to(n, 1))),
    ("XLSX columns", "1,000 columns", [1_001, 16_384], lambda n: importing(xlsx_to(40_000, n))),
    ("XLSX cells", "50,000,000 cells", [50_001, 1_000_000], lambda n: importing(xlsx_to(n, 1_000))),
    (
        "XLSX cells in other quotes",
        "50,000,000 cells",
        [50_001, 1_000_000],
        lambda n: importing(xlsx_to(n, 1_000, "<c r='{}'>")),
    ),
    (
        "XLSX cells of all sheets",
        "50,000,000 cells",
        [51, 2_000],
        lambda n: importing(xlsx_to(1_000, 1_000, sheets=n)),
    ),
    (
        "XLSX cell",
        "32,767 characters",
        [32_768, 1_000 * MB],
        lambda n: importing(xlsx_with_text(SHEET, n)),
    ),
    (
        "XLSX shared cell",
        "32,767 characters",
        [32_768, 1_000 * MB],
        lambda n: importing(xlsx_with_text(STRINGS, n)),
    ),
    (
        "XLSX styles",
        "limit of 32 MB",
        [33, 1_000],
        lambda n: importing(xlsx_with("xl/styles.xml", "<styleSheet>", "<a/>", n, "</styleSheet>")),
    ),
    (
        "XLSX unpacked",
        "1,536 MB",
        [1_536, 2_000],
        lambda n: importing(xlsx_with(STRINGS, "<sst>", "<si/>   ", n)),
    ),
    (
        "XLSX that hides its size",
        "damaged",
        [1_536, 2_000],
        lambda n: importing(
            xlsx_with(STRINGS, "<sst>", "<si><t>abcdefgh</t></si>", n, admits_size=False)
        ),
    ),
    ("ODS rows", "2,500,000 rows", [2_500_001, 10**30], lambda n: importing(ods_of(n, 1))),
    ("ODS columns", "1,000 columns", [1_001, 10**30], lambda n: importing(ods_of(1, n))),
    ("ODS cells", "50,000,000 cells", [50_001, 2_000_000], lambda n: importing(ods_of(n, 1_000))),
    (
        "ODS cell",
        "32,767 characters",
        [32_768, 1_000 * MB],
        lambda n: importing(ods_with("x", n // MB, n % MB)),
    ),
    (
        "ODS cell of spaces",
        "32,767 characters",
        [32_766, 2**31 - 1],
        lambda n: importing(ods_of(1, 1, f'a<text:s text:c="{n}"/>b')),
    ),
    ("ODS repeats", "1,536 MB", [54, 50_000], lambda n: importing(ods_of(n, 1_000, "x" * 30_000))),
    (
        "ODS unpacked",
        "1,536 MB",
        [1_536, 2_000],
        lambda n: importing(ods_with("<text:s/>       ", n)),
    ),
    ("XLS columns", "1,000 columns", [1_001, 65_000], lambda n: importing(xls_to(n))),
    (
        "backup's manifest",
        "damaged",
        [5, 2_000],
        lambda n: run("restore", stored(zipped({"manifest.json": Bomb("[", "0,", n, "0]")}))),
    ),
    (
        "backup that hides its size",
        "damaged",
        [5, 2_000],
        lambda n: run(
            "restore", stored(zipped({"manifest.json": Bomb("[", "0,", n, "0]", False)}))
        ),
    ),
    (
        "classes to mine",
        "limit is 50 classes",
        [51, 50_000],
        lambda n: mining(lines("a,b", "c{},1", n)),
    ),
    (
        "new classes",
        "30 new classes",
        [31, 5_000],
        lambda n: importing(lines("student_id,status", "S{0},class {0}", n), "summary"),
    ),
    (
        "JSON body",
        "limit of 2.5 MB",
        [5 * MB // 8, 20 * MB],
        lambda n: requesting("POST", "/api/v1/contacts/", b"[" + b"{}, " * n + b"0]"),
    ),
    (
        "JSON depth",
        "nested",
        [1_000, 1_000_000],
        lambda n: requesting("POST", "/api/v1/contacts/", b"[" * n + b"]" * n),
    ),
    (
        "form body",
        "limit of 2.5 MB",
        [5 * MB // 2, 80 * MB],
        lambda n: requesting("POST", "/office/accounts/new/", b"a=" + b"x" * n, FORM),
    ),
    (
        "selection",
        "5,000",
        [5_000, 500_000],
        lambda n: requesting(
            "GET", "/lists/students/together/?" + "chosen=1&" * n + "action=contact"
        ),
    ),
    (
        "search",
        "200 characters",
        [201, 200_000],
        lambda n: requesting("GET", "/api/v1/graduates/?search=" + "x" * n),
    ),
    (
        "search for jobs",
        "200 characters",
        [201, 200_000],
        lambda n: requesting("GET", "/api/v1/postings/search/?q=" + "x" * n),
    ),
    ("note", "4000 characters", [4_001, 2 * MB], lambda n: posting("contacts", {"note": "x" * n})),
    (
        "description",
        "30000 characters",
        [30_001, 2 * MB],
        lambda n: posting("postings", {"title": "Clerk", "description": "x" * n}),
    ),
    (
        "indicators",
        "500 elements",
        [501, 500_000],
        lambda n: posting("schemes", {"criteria": [{}] * n}),
    ),
    ("participants", "20000 elements", [20_001, 400_000], participants),
    ("career page", "limit of 5 MB", [5, 3_000], lambda n: collecting(gzipped(n))),
    ("career page's elements", "too large", [100_001, 1_000_000], lambda n: collecting("<br>" * n)),
]


def under_caps(attempt, size):
    """What the attempt says, from a child of this process."""
    context = multiprocessing.get_context("fork")
    answers, answering = context.Pipe(duplex=False)

    def child():
        held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (held + MEMORY, held + MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        answering.send(attempt(size)[:10_000])

    # Or every child would load them anew.
    for module in ("gradcast.urls", "gradcast.importing.pipeline", "mining.training"):
        import_module(module)
    connections.close_all()  # A connection must not be shared with a child.
    process = context.Process(target=child)
    process.start()
    process.join()
    return answers.recv() if answers.poll() else f"The process ended with {process.exitcode}."


@pytest.mark.parametrize(
    ("said", "attempt", "size"),
    [
        pytest.param(said, attempt, size, id=f"{name}, {how_far}")
        for name, said, sizes, attempt in LIMITS
        for size, how_far in zip(sizes, ["just past", "far past"], strict=True)
    ],
)
def test_a_limit_refuses_within_the_caps(office, tmp_path, monkeypatch, said, attempt, size):
    monkeypatch.chdir(tmp_path)
    Account.objects.create_user("admin", role="admin")
    assert said in under_caps(attempt, size)
