import os
import re
import subprocess
import sys

import yaml

from tests.deployment import ROOT


def test_the_compose_file_passes_on_each_setting_that_it_can_honour():
    read = set(re.findall(r'"(GRADCAST_\w+)"', (ROOT / "gradcast/settings.py").read_text()))
    passed = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["x-gradcast"]["environment"]
    assert read - set(passed) == {"GRADCAST_DEBUG", "GRADCAST_SENTENCE_MODEL"}


def test_host_names_may_have_spaces_between_them():
    command = [sys.executable, "-c", "from gradcast.settings import *; print(ALLOWED_HOSTS[-1])"]
    environment = os.environ | {"GRADCAST_HOSTS": "a.example.edu, b.example.edu"}
    assert subprocess.check_output(command, env=environment, cwd=ROOT) == b"b.example.edu\n"
