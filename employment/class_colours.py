from collections.abc import Mapping


def colours_of(is_adverse: Mapping[str, bool | None]) -> dict[str, str]:
    """A style for each class's code: warm colours for adverse classes, cool ones for the rest."""
    adverse = [code for code in is_adverse if is_adverse[code]]
    others = [code for code in is_adverse if not is_adverse[code]]
    return {code: f"adverse-{i % 3}" for i, code in enumerate(adverse)} | {
        code: f"class-{i % 8}" for i, code in enumerate(others)
    }
