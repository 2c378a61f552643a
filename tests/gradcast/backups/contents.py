"""All that an installation holds and answers, in a form that can be compared across databases."""

import hashlib
import json

from django.apps import apps
from django.test import Client

from gradcast.phrases import pack

PATHS = ["forecasts/", "graduates/", "models/", "imports/", "reports/placement/", "postings/"]


def tables():
    """Without sessions, and without the two notes that backing up and restoring leave."""
    held = {}
    for model in apps.get_models(include_auto_created=True):
        rows = model._base_manager.order_by("pk")
        if model.__name__ == "AuditEntry":
            rows = rows.exclude(action__endswith="a backup")
        held[model._meta.label] = list(rows.values())
        for field in model._meta.concrete_fields:
            if field.null and field.get_internal_type() == "JSONField":
                nulls = rows.filter(**{f"{field.name}__isnull": True}).values_list("pk")
                held[f"{field} is NULL"] = list(nulls)
    del held["sessions.Session"]
    for row in held["gradcast.Installation"]:
        del row["changed_at"], row["students_left_at"]
    return json.loads(json.dumps(pack(held), default=_as_text))


def _as_text(value):
    is_binary = isinstance(value, bytes | memoryview)
    return hashlib.sha256(value).hexdigest() if is_binary else str(value)


def answers(token):
    api = Client(SERVER_NAME="localhost", headers={"Authorization": f"Token {token}"})
    responses = {path: api.get(f"/api/v1/{path}") for path in PATHS}
    assert {each.status_code for each in responses.values()} == {200}
    return {path: each.json() for path, each in responses.items()}
