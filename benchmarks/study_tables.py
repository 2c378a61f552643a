"""Builds one study's table in the current installation, which benchmarks.large_office filled.

python -m benchmarks.study_tables graduation|curriculum
"""

import os
import resource
import sys
import time

import django


def main(name: str) -> None:
    from mining.studies import study_named
    from mining.studies.usable import usable_table

    started = time.perf_counter()
    rows, attributes = usable_table(study_named(name).stages()[-1]).frame.shape
    seconds = time.perf_counter() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{name}: {rows:,} rows of {attributes} attributes, {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "gradcast.settings"
    django.setup()
    main(sys.argv[1])
