"""Inject faults into a real installation at work. docs/faults.md has the method.

python -m benchmarks.faults production --faults 70
python -m benchmarks.faults embedded --faults 30
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from tests.deployment import Deployment, production_settings
from tests.faults.injecting import Injector
from tests.servers import Postgres, Redis, small_volume


def set_up(stack: ExitStack, scratch: Path, given: argparse.Namespace) -> Injector:
    scratch.chmod(0o755)  # PostgreSQL may run as another user.
    data, is_production = scratch / "volume", given.way == "production"
    is_small = stack.enter_context(small_volume(data, 200 if is_production else 40))
    if not is_small:
        print("This user cannot mount a tmpfs, so no volume is filled.")
    postgres = redis = None
    home, settings = data / "home", {}
    if is_production:
        postgres = stack.enter_context(Postgres(durable=True, within=data))
        redis = stack.enter_context(Redis())
        home, settings = scratch / "home", production_settings(postgres.new_database(), redis.url)
    site = stack.enter_context(Deployment(home, **settings))
    return Injector(
        site,
        scratch,
        given.seed,
        postgres=postgres,
        redis=redis,
        volume=data if is_small else None,
        patience=given.patience,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=["production", "embedded"])
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", metavar="FAULT", help="inject only these")
    parser.add_argument("--patience", type=float, default=120, help="seconds for each wait")
    given = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="gradcast-faults-"))
    print(f"Logs are kept in {scratch}")
    hits: Counter[str] = Counter()
    with ExitStack() as stack:
        injector = set_up(stack, scratch, given)
        office = injector.office
        injector.faults = {name: injector.faults[name] for name in given.only or injector.faults}
        with injector.running():
            for fault, work in injector.plan(given.faults):
                began = time.monotonic()
                try:
                    held = injector.inject(fault, work)
                except TimeoutError as error:
                    office.expect(False, f"{fault}: {error}")
                    break
                hits.update([fault, work, held.where, "all"])
                took, found = time.monotonic() - began, [*office.violations] or ""
                print(f"{hits['all']:3} {took:3.0f} s  {fault}: {work}, {held.where}", found)
        attempts = office.query("SELECT attempts, COUNT(*) FROM gradcast_run GROUP BY 1 ORDER BY 1")
    print(f"Confirmed faults: {dict(hits)}")
    print(f"Accepted runs: {len(office.accepted)}. All runs, by attempts: {dict(attempts)}")
    print(f"Reads: {dict(office.reads)}\nViolations: {dict(office.violations)}")
    sys.exit(bool(office.violations))


if __name__ == "__main__":
    main()
