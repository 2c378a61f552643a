import tomllib

from tests.deployment import ROOT


def test_the_image_is_given_what_the_wheel_needs_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["packages"], *wheel["force-include"]}
    needed |= {"pyproject.toml", "requirements.txt", project["project"]["readme"]}
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    first, *rules = (each for each in lines if not each.startswith("#"))
    assert first == "*"
    assert {each[1:] for each in rules if each.startswith("!")} == needed
