"""Prints each page's median milliseconds and query count, for the current installation."""

import json
import os
import statistics
import time

import django


def main() -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from gradcast.models import Account
    from mining.models import Forecast

    client = Client(SERVER_NAME="localhost")
    client.force_login(Account.objects.get(username="admin"))
    forecast = Forecast.objects.select_related("student").latest("risk")
    pages = {
        "dashboard": "/",
        "dashboard, all cohorts": "/?cohort=all",
        "students": "/students/",
        "students, last page of all": "/students/?cohort=all&page=999999",
        "students, search": "/students/?q=wang+jun",
        "one student": f"/students/{forecast.student_id}/",
        "models": "/models/",
        "one model": f"/models/{forecast.model_id}/",
        "imports": "/imports/",
        "runs": "/runs/",
        "API: 100 graduates": "/api/v1/graduates/",
        "API: 100 forecasts": "/api/v1/forecasts/",
        "API: one forecast": f"/api/v1/forecasts/{forecast.student.number}/",
        "API: placement report": "/api/v1/reports/placement/",
    }
    results = {}
    for name, path in pages.items():
        times = []
        for _ in range(7):
            started = time.perf_counter()
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            times.append(time.perf_counter() - started)
        results[name] = (statistics.median(times) * 1000, len(queries))
    print(json.dumps(results))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "gradcast.settings"
    django.setup()
    main()
