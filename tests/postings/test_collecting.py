import gzip
import time
from contextlib import suppress
from datetime import date
from ipaddress import ip_network
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradcast.errors import RefusalError
from postings.collecting import parsing, requesting, visiting
from postings.collecting.addresses import is_allowed
from postings.collecting.jobs import collecting_job, due_collections
from postings.collecting.parsing import parsed
from postings.collecting.schema_org import job_postings
from postings.models import CareerPage, Posting
from tests.actions import finish_runs
from tests.postings.career_site import CareerSite, json_ld, self_signed

LIST = """<ul>
    <li class="job"><a href="/jobs/1">Clerk</a> <i>Wuhan</i> <time>Apply by 3 May 2030</time></li>
    <li class="job"><a href="/jobs/2">Porter</a></li>
</ul><a rel="next" href="?page=2">More</a>"""
SELECTORS = {"item_selector": "li.job", "title_selector": "a", "city_selector": "i"}


@pytest.fixture
def site(office, settings):
    settings.COLLECTING_NETWORKS = [ip_network("127.0.0.1/32")]
    settings.COLLECTING_PAUSE_SECONDS = 0
    with CareerSite() as started:
        yield started


def collect(site, **fields):
    page, _ = CareerPage.objects.get_or_create(url=f"{site.url}/", defaults=fields)
    with suppress(RefusalError):
        collecting_job(page).run_here()
    page.refresh_from_db()
    return page.outcome


def open_titles():
    return sorted(Posting.objects.open().values_list("title", flat=True))


def redirect(to):
    return 302, {"Location": to}, b""


def test_schema_org_goes_before_the_selectors_and_markup_becomes_text(site):
    site.pages["/"] = LIST + json_ld(
        {
            "title": "R&amp;D <b>engineer</b>",
            "description": "&lt;p&gt;One&lt;/p&gt;&lt;script&gt;run()&lt;/script&gt;<li>a < b</li>",
            "hiringOrganization": {"@type": "Organization", "name": "Acme"},
            "jobLocation": [{"address": {"addressLocality": "武汉", "addressRegion": "湖北"}}],
            "baseSalary": {
                "currency": "CNY",
                "value": {"minValue": 8000, "maxValue": 9000, "unitText": "MONTH"},
            },
            "validThrough": "2030-05-03T23:59:00+08:00",
            "url": "javascript:run()",
        }
    )
    collect(site, **SELECTORS)
    job = Posting.objects.get()
    assert (job.title, job.description) == ("R&D engineer", "One\na < b")
    assert (job.employer.name, job.city, job.salary) == ("Acme", "武汉", "CNY 8000-9000/month")
    assert (job.closes_on, job.url) == (date(2030, 5, 3), f"{site.url}/")


def test_microdata_in_a_page_of_another_encoding(site):
    markup = """<meta charset="gbk"><div itemscope itemtype="https://schema.org/JobPosting">
        <h1 itemprop="title">数据分析师</h1>
        <p itemprop="hiringOrganization" itemscope><b itemprop="name">示例公司</b></p></div>"""
    site.pages["/"] = (200, {"Content-Type": "text/html"}, markup.encode("gbk"))
    collect(site)
    assert str(Posting.objects.get()) == "数据分析师, 示例公司"


def test_selectors_further_pages_and_each_posting_s_own_page(site):
    site.pages |= {
        "/": LIST,
        "/?page=2": '<li class="job"><a href="/jobs/3">Cook</a></li><a rel="next" href="/">1</a>',
        "/jobs/1": "<main><p>File papers.</p><p>Salary: 5k-6k</p></main>",
        "/jobs/2": json_ld({"title": "Night porter"}),
        "/jobs/3": "",
    }
    more = {"closes_on_selector": "time", "description_selector": "main", "employer": "Acme"}
    collect(site, next_selector="[rel=next]", follows_links=True, **SELECTORS, **more)
    assert open_titles() == ["Clerk", "Cook", "Night porter"]
    clerk = Posting.objects.get(title="Clerk", employer__name="Acme", city="Wuhan")
    assert (clerk.description, clerk.closes_on) == ("File papers.\nSalary: 5k-6k", date(2030, 5, 3))
    assert clerk.url == f"{site.url}/jobs/1"


def test_postings_follow_their_page(site):
    def shows(*titles, text=""):
        items = ({"title": each, "url": f"/{each}", "description": text} for each in titles)
        site.pages["/"] = json_ld(*items)
        collect(site)
        return open_titles()

    assert shows("Clerk", "Cook", "Porter") == ["Clerk", "Cook", "Porter"]
    Posting.objects.filter(title="Cook").update(state="closed")
    assert shows("Clerk", "Cook", text="Reworded") == ["Clerk"]
    assert shows("Clerk", "Cook", "Porter") == ["Clerk", "Porter"]
    assert Posting.objects.count() == 3
    site.pages["/"] = (500, {}, b"")
    assert "status 500" in collect(site)
    assert open_titles() == ["Clerk", "Porter"]


def test_a_visit_that_is_cut_short_closes_nothing_and_spoils_nothing(site, monkeypatch):
    site.pages |= {"/": LIST, "/jobs/1": "<main>Full text</main>", "/jobs/2": ""}
    collect(site, follows_links=True, description_selector="main", **SELECTORS)
    site.pages["/jobs/1"] = (503, {}, b"")
    assert "status 503" in collect(site)
    monkeypatch.setattr(visiting, "MOST_REQUESTS", 3)
    assert "Stopped at the limit" in collect(site)
    assert open_titles() == ["Clerk", "Porter"]
    assert Posting.objects.get(title="Clerk").description == "Full text"


@pytest.mark.parametrize(
    ("robots", "said"),
    [
        ("User-agent: *\nDisallow: /", "robots.txt forbids"),
        ("User-agent: gradcast\nDisallow: /\n\nUser-agent: *\nAllow: /", "robots.txt forbids"),
        ((503, {}, b""), "status 503"),
    ],
)
def test_robots_txt_is_obeyed(site, robots, said):
    site.pages |= {"/robots.txt": robots, "/": LIST}
    assert said in collect(site)
    assert site.paths == ["/robots.txt"]


def test_robots_txt_is_obeyed_after_a_redirect_and_sets_the_pace(site):
    rules = "User-agent: *\nDisallow: /private\nCrawl-delay: 0.2"
    site.pages |= {"/robots.txt": rules, "/": redirect("/a"), "/a": redirect("/private")}
    assert "forbids" in collect(site)
    assert site.paths == ["/robots.txt", "/", "/a"]
    assert all(b - a >= 0.2 for (_, a), (_, b) in pairwise(site.visits))


def test_loopback_is_refused_by_default(site, settings):
    settings.COLLECTING_NETWORKS = []
    assert "private or loopback" in collect(site)
    assert site.visits == []


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_a_redirect_to_a_private_address_is_refused(site, path):
    with CareerSite("127.0.0.2") as inner:
        site.pages[path] = redirect(f"{inner.url}/")
        assert "private or loopback" in collect(site)
        assert inner.visits == []


@pytest.mark.parametrize(
    "address",
    [
        *("10.1.2.3", "172.16.0.1", "192.168.0.1", "100.64.0.1", "169.254.0.1", "0.0.0.0"),
        *("224.0.0.1", "::1", "::", "fd00::1", "fe80::1", "::ffff:10.1.2.3", "64:ff9b::a01:203"),
        "2002:a01:203::",
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_allowed(address, [])


def test_addresses_that_are_public_or_named():
    assert all(is_allowed(each, []) for each in ("93.184.215.14", "2606:2800:21f:cb07::1"))
    assert is_allowed("::ffff:10.1.2.3", [ip_network("10.0.0.0/8")])


def drip(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\nX-Slow: ")
    for _ in range(100):
        handler.wfile.write(b"x")
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (redirect("/"), "redirects more than 5 times"),
        (redirect("file:///jobs"), "not a plain web address"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(20 << 20))), "limit of 5 MB"),
        ((200, {"Content-Encoding": "gzip"}, b"not gzip"), "cannot be read"),
        ((200, {"Content-Type": "application/pdf"}, b"%PDF"), "not a web page"),
        (drip, "took longer than the limit"),
    ],
    ids=["loop", "scheme", "size", "garbled", "type", "time"],
)
def test_limits(site, monkeypatch, page, said):
    monkeypatch.setattr(requesting, "MOST_SECONDS", 0.5 if page is drip else 20)
    site.pages["/"] = page
    assert said in collect(site)


def test_one_failing_page_does_not_stop_the_rest(site):
    site.pages["/good"] = json_ld({"title": "Clerk"})
    for path, days in (("/bad", 7), ("/good", 7), ("/idle", 0)):
        CareerPage.objects.create(url=site.url + path, every_days=days)
    for job in due_collections(date.today()):
        job.enqueue(None)
    assert [run.state for run in finish_runs()] == ["failed", "succeeded"]
    assert open_titles() == ["Clerk"]
    [again] = due_collections(date.today())
    assert again.title.endswith("/bad")


def test_a_preview_stores_no_posting_and_a_bad_selector_is_named(cast, site):
    site.pages["/"] = LIST.replace("Clerk", "&lt;img src=x&gt;")
    posted = {"url": f"{site.url}/", "every_days": 1, **SELECTORS}
    refused = cast.admin.browser.post("/jobs/pages/new/", posted | {"city_selector": "i["})
    assert "not a CSS selector" in refused.text
    cast.admin.browser.post("/jobs/pages/new/", posted)
    [run] = finish_runs()
    assert "<b>&lt;img src=x&gt;</b>" in cast.admin.browser.get(run.result_url).text
    assert not Posting.objects.exists()


NAMES = st.sampled_from(
    ["title", "name", "value", "url", "address", "jobLocation", "baseSalary", "description"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.characters(), max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(NAMES, VALUES, max_size=4))
def test_any_json_ld_gives_text_that_can_be_stored(item):
    [found] = job_postings(parsed(json_ld(item)))
    found.pop("url")
    assert all(b"\0" not in text.encode() for text in found.values())


@pytest.mark.parametrize(
    ("named", "is_trusted", "found"),
    [("127.0.0.1", True, ["Clerk"]), ("127.0.0.1", False, []), ("127.0.0.2", True, [])],
)
def test_https_needs_a_trusted_certificate_for_the_host(
    site, tmp_path, monkeypatch, named, is_trusted, found
):
    (certificate := tmp_path / "site.pem").write_bytes(self_signed(named))
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with CareerSite(certificate=certificate) as secure:
        secure.pages["/"] = json_ld({"title": "Clerk"})
        assert ("certificate" in collect(secure)) != bool(found)
    assert open_titles() == found


def test_end_tags_left_out_a_base_address_and_a_redirect_in_chinese(site):
    site.pages["/"] = redirect("/招聘".encode().decode("latin-1"))
    site.pages["/%E6%8B%9B%E8%81%98"] = """<base href="/jobs/"><table>
        <tr><td><a href=1>Clerk</a><td><ul><li>Files<li>Types</ul>
        <tr><td><a href=2>Porter</a><td><ul><li>Carries</ul><td><i>Wuhan</i></table>"""
    collect(site, item_selector="tr", city_selector="i", description_selector="li")
    assert list(Posting.objects.order_by("title").values_list("city", "description", "url")) == [
        ("", "Files\nTypes", f"{site.url}/jobs/1"),
        ("Wuhan", "Carries", f"{site.url}/jobs/2"),
    ]


def test_json_ld_as_publishing_systems_write_it():
    markup = """<script type="application/ld+json">//<![CDATA[
        {"@graph": [{"@type": "Organization", "@id": "#us", "name": "Acme"},
        {"@type": ["JobPosting"], "title": {"@value": "Clerk"},
        "hiringOrganization": {"@id": "#us"}, "baseSalary": 30000, "salaryCurrency": "GBP"},
        {"@type": "JobPosting", "title": "Cook", "baseSalary": [{"value": {"value": 0}}]}]};
    //]]></script>"""
    found = [(e["title"], e["employer"], e["salary"]) for e in job_postings(parsed(markup))]
    assert found == [("Clerk", "Acme", "GBP 30000"), ("Cook", "", "")]


@pytest.mark.parametrize(
    ("limit", "value", "page"),
    [
        ("MOST_ELEMENTS", 50, "<br>" * 51),
        ("MOST_ELEMENTS", 50, json_ld({"title": "Clerk", "description": "<br>" * 51})),
        ("MOST_SECONDS", 0.05, "<!--" * 100_000 + "<a " * 100_000),
        ("MOST_SECONDS", 10, f"&#{'9' * 5_000};"),
    ],
    ids=["elements", "inside", "time", "number"],
)
def test_limits_on_parsing(site, monkeypatch, limit, value, page):
    monkeypatch.setattr(parsing, limit, value)
    site.pages["/"] = page
    assert "too large or too broken" in collect(site)


def test_a_deep_page_is_flattened_and_still_read():
    page = parsed("<font>" * 2_000 + "<a>Clerk</a>")
    assert page.a.text == "Clerk"
    assert len(list(page.a.parents)) <= 200


def test_characters_that_a_database_refuses(site):
    item = {"title": "Cl\0erk\ud800", "url": "/a\0\ud800", "hiringOrganization": "A\0cme"}
    site.pages["/"] = json_ld(item)
    collect(site, follows_links=True)
    assert str(Posting.objects.get()) == "Clerk?, Acme"
    site.pages["/"] = redirect("x:\0")
    assert "not a plain web address" in collect(site)


def test_a_posting_whose_own_page_fails_is_kept_and_does_not_keep_the_others(site):
    site.pages |= {"/": LIST, "/jobs/1": "", "/jobs/2": json_ld({"title": "Night porter"})}
    collect(site, follows_links=True, **SELECTORS)
    site.pages |= {"/": LIST.replace("job", "old", 1), "/jobs/2": (503, {}, b"")}
    assert "status 503" in collect(site)
    assert open_titles() == ["Night porter"]


def test_two_pages_that_list_one_posting_share_it_while_either_does(site):
    def collect_both():
        for each in CareerPage.objects.all():
            collecting_job(each).run_here()
        return open_titles()

    for path in ("/a", "/b"):
        site.pages[path] = json_ld({"title": "Clerk", "url": "/clerk"})
        CareerPage.objects.create(url=site.url + path)
    assert collect_both() == ["Clerk"]
    site.pages["/b"] = ""
    assert collect_both() == ["Clerk"]
    site.pages["/a"] = ""
    assert (collect_both(), Posting.objects.count()) == ([], 1)
