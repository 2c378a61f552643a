import json
from argparse import ArgumentParser
from typing import Any

from gradcast.commands import GradcastCommand
from gradcast.templatetags.display import percent
from mining.curriculum.findings import analysing_job, described, major_named
from mining.models import Advice


class Command(GradcastCommand):
    help = "Find the course groups and scores that go with good outcomes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--major", default="", metavar="NAME", help="default: all students")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *, major: str, as_json: bool, **options: Any) -> None:
        run = analysing_job(major_named(major)).run_here(self.say)
        findings = described(Advice.objects.get(pk=run.result["advice"]))
        if as_json:
            self.stdout.write(json.dumps(findings, ensure_ascii=False))
            return
        lines = [f"{findings['good']:,} of {findings['graduates']:,} graduates had a good outcome."]
        lines += [each["text"] for each in findings["recommendations"]]
        lines.append(findings["message"])
        for each in findings["groups"] if findings["is_telling"] else ():
            lines.append(
                f"{each['name']}: importance {percent(each['importance'])}, "
                f"{percent(each['taught_share'])} of the {findings['taught_in']}, {each['balance']}"
            )
        self.stdout.write("\n".join(lines))
