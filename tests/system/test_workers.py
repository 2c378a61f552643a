"""Two workers with one process each, and no folder in common."""

import random

from tests.servers import wait_until


def figures(site, run):
    evaluation = site.api(f"models/{run['result']['model']}/")["evaluation"]
    return {name: each for name, each in evaluation.items() if "seconds" not in name}


def test_two_workers_share_runs_and_the_folds_of_one(production, tmp_path):
    site, dice = production, random.Random(0)
    site.environment["GRADCAST_SHARED_FROM_SECONDS"] = "0"
    site.make_admin()
    lines = [
        f"S{n},{score},{'Large enterprise' if score > dice.uniform(50, 90) else 'Not employed'}"
        for n, score in enumerate(dice.choices(range(50, 100), k=150))
    ]
    file = tmp_path / "synthetic.csv"
    file.write_text("\n".join(["student_id,professional_grade,status", *lines]))
    site.run("import_records", "summary", file)
    site.start_services("worker", "worker 2", options="--concurrency 1")
    site.start_services("web")

    def train():
        return site.api("models/", {"algorithm": "ensemble"})

    def side_by_side():
        first, second = map(site.ended, [train(), train()])
        return second["started_at"] < first["ended_at"] and first

    alone = wait_until(side_by_side, "two runs at once", seconds=240)
    helped = wait_until(
        lambda: (run := site.ended(train()))["pieces_by_others"] and run, "help", seconds=120
    )
    assert figures(site, helped) == figures(site, alone)
