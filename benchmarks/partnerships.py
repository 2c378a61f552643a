"""Time pages, API, import and exports: `python -m benchmarks.partnerships [N ...]`.

Each N is a number of synthetic partnerships, appraised for five years in a fresh installation.
"""

import statistics
import subprocess
import sys
import time

from benchmarks.harness import fresh_installation, measure

YEARS, REPEATS = 5, 3


def _write_file(partners: int, path: str) -> None:
    from partnerships.demo import synthetic_appraisals

    synthetic_appraisals(partners, time.localtime().tm_year, 0, YEARS).to_csv(path, index=False)


def _time_pages() -> None:
    from django.test import Client

    from gradcast.models import Account

    browser = Client(SERVER_NAME="localhost")
    browser.force_login(Account.objects.get())
    pages = ["", "1/", "scheme/", "scheme/edit/", "study/", "?export=xlsx"]
    api = ["partnerships/", "appraisals/", "appraisals/?partnership=1", "partnership-study/"]
    for address in [*(f"/partnerships/{p}" for p in pages), *(f"/api/v1/{p}" for p in api)]:
        times = []
        for _ in range(REPEATS):
            started = time.perf_counter()
            answer = browser.get(address)
            answer.getvalue()
            times.append(time.perf_counter() - started)
            assert answer.status_code == 200, address
        print(f"  {address:36} {1000 * statistics.median(times):6.0f} ms", flush=True)


def main(sizes: list[int]) -> None:
    for partners in sizes:
        print(f"{partners:,} partnerships", flush=True)
        with fresh_installation("sqlite") as site:

            def inside(call: str) -> None:
                script = f"import benchmarks.partnerships as this; this.{call}"
                command = site.command_line("shell", "--no-imports", "--command", script)
                subprocess.run(command, env=site.environment, check=True)

            site.make_admin()
            file = str(site.home / "partnerships.csv")
            inside(f"_write_file({partners}, {file!r})")
            for command in (
                ["import_records", "partnerships", file],
                ["export_records", "partnerships"],
                ["train", "--study", "partnerships"],
            ):
                print(f"  {command[0]:36} {measure(site, *command)}", flush=True)
            inside("_time_pages()")


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [200, 2_000])
