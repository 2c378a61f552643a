"""The Chinese catalogue has every text of the source, and its compiled form is current."""

import gettext
import shutil
import subprocess
import sys

from tests.conftest import need
from tests.deployment import ROOT

CATALOGUE = "gradcast/locale/zh_Hans/LC_MESSAGES/django"


def messages(compiled):
    with compiled.open("rb") as file:
        return {key: text for key, text in gettext.GNUTranslations(file)._catalog.items() if key}


def test_every_text_is_translated_and_compiled(tmp_path):
    need(shutil.which("xgettext"), "GNU gettext")
    for name in (
        "gradcast",
        "graduates",
        "courses",
        "employment",
        "mining",
        "postings",
        "partnerships",
        "templates",
    ):
        shutil.copytree(
            ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__", "vendor")
        )

    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, check=True, capture_output=True, text=True
        ).stdout

    run(sys.executable, "-m", "gradcast", "makemessages", "-l", "zh_Hans", "--no-obsolete")
    assert run("msgattrib", "--untranslated", f"{CATALOGUE}.po") == "", "Run ./run translate"
    run("msgfmt", "--check", "-o", "fresh.mo", f"{CATALOGUE}.po")
    assert messages(tmp_path / "fresh.mo") == messages(ROOT / f"{CATALOGUE}.mo")
