from datetime import date

import pytest
from django.apps import apps
from django.db import transaction
from django.test import Client

from employment.models import Destination
from postings import indexing
from postings.links import renewed_link
from postings.models import Posting
from tests.actions import THIS_YEAR, bring, student

POSTINGS = """
    title,employer,category,city,salary,description
    Data analyst,Acme,Data,Beijing,8k-12k,Query databases with SQL and build reports in Excel.
    Data analyst,Initech,Data,Chengdu,6k-7k,Query databases with SQL and build reports in Excel.
    Database administrator,Acme,Data,Wuhan,,Keep our databases fast and safe. MySQL and Linux.
    Paralegal,Lex,Law,Beijing,,Draft contracts and research case law for our lawyers.
    Trainee solicitor,Lex,Law,Wuhan,,Learn commercial law and litigation beside our lawyers.
    Ward nurse,Mercy,Health,Wuhan,,Care for patients on a busy hospital ward.
    Theatre nurse,Mercy,Health,Beijing,,Assist surgeons and care for patients in hospital.
    Pastry chef,Crumb,Food,Chengdu,,Bake bread and cakes in our kitchen.
"""


_built = {}


@pytest.fixture
def jobs(cast, new_installation):
    """Eight synthetic postings, and three students of the owner's, one without any record.

    They are imported and indexed once. Later tests get a copy of the rows.
    """
    if not _built:
        bring_jobs()
        for label in ("graduates", "courses", "employment", "mining", "postings"):
            for model in apps.get_app_config(label).get_models():
                _, defaults = new_installation[model._meta.db_table]
                if not defaults:
                    _built[model] = list(model._base_manager.values(*stored_fields(model)))
        return
    indexing._held.clear()  # It remembers what an earlier test closed.
    owner = {"counsellor_id": cast.owner.account.pk}
    with transaction.atomic():
        for model, rows in _built.items():
            model._base_manager.bulk_create(
                model(**{name: owner.get(name, value) for name, value in row.items()})
                for row in rows
            )


def stored_fields(model):
    return [each.attname for each in model._meta.concrete_fields if not each.generated]


def bring_jobs():
    bring(
        "graduates",
        f"""
        student_id,name,major,cohort,email,counsellor,gender
        S1,Ann,Law,{THIS_YEAR},ann@example.edu,owner,F
        S2,Bo,Informatics,{THIS_YEAR},,owner,M
        S3,Cy,,{THIS_YEAR},cy@example.edu,owner,F
        """,
    )
    bring(
        "grades",
        """
        student_id,course_code,course_name,course_type,score
        S2,C1,Databases,professional,90
        S2,C2,Hospital management,professional,61
        """,
    )
    bring("postings", POSTINGS)


def posting(title, **more):
    return Posting.objects.filter(title=title, **more).order_by("employer__name").first()


def recommended(person, number):
    answer = person.api.get(f"/api/v1/recommendations/{number}/")
    assert answer.status_code == 200, answer.text
    return answer.json()["results"]


def titles(offers):
    return [each["posting"]["title"] for each in offers]


class OwnPage:
    """A student with their link, and no account."""

    def __init__(self, number):
        self.address, self.client = renewed_link(student(number)).get_absolute_url(), Client()

    def get(self, path="", **query):
        return self.client.get(self.address + path, query)

    def post(self, path, **posted):
        return self.client.post(self.address + path, posted)

    def report(self, code="10", **posted):
        told = f"destination-{Destination.objects.get(code=code).pk}"
        return self.post("outcome/", told=told, reported_on=date.today(), **posted)

    def react(self, job, reaction):
        assert self.post(f"jobs/{job.pk}/react/", reaction=reaction).status_code == 302
