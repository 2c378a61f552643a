"""A few of the faults that `benchmarks.faults` injects by the hundred."""

import subprocess

from tests.faults.injecting import Injector
from tests.servers import is_listening, wait_until


def withstand(injector, *faults):
    with injector.running():
        for fault, work in faults:
            injector.inject(fault, work)
    assert not injector.office.violations


def test_production_withstands_faults(production, postgres, redis, tmp_path):
    withstand(
        Injector(production, tmp_path, seed=0, postgres=postgres, redis=redis),
        ("pause the worker", "publish"),
        ("deliver twice", "training"),
        ("restart Redis", "training"),
        ("restart PostgreSQL, immediate", "publish"),
        ("kill the worker", "import"),
    )


def test_an_embedded_installation_withstands_faults(embedded, tmp_path):
    # What a full disk can leave of the broker's files.
    (embedded.home / "queue" / "control").mkdir(parents=True, exist_ok=True)
    (embedded.home / "queue" / "control" / "gradcast.exchange").write_text("")
    (embedded.home / "queue" / "0_empty.gradcast.msg").write_text("")
    withstand(
        Injector(embedded, tmp_path, seed=0),
        ("two publishers", "publish"),
        ("kill the worker", "import"),
        ("pause the worker", "import"),
    )


def test_the_embedded_worker_ends_with_its_server(embedded):
    embedded.serve()
    worker = wait_until(
        lambda: subprocess.getoutput(f"pgrep -P {embedded.processes['serve'].pid}"), "a worker"
    )
    embedded.kill("serve")
    wait_until(
        lambda: subprocess.getoutput(f"ps -o state= -p {worker}").strip() in {"", "Z"}, "its end"
    )
    assert not is_listening(embedded.port)
