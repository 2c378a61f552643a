"""The backup file: a zip of `manifest.json` and, for each table, parts that are lists of rows."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from django.utils.crypto import salted_hmac

from gradcast.backups.schema import Migration
from gradcast.errors import RefusalError

FORMAT = 1
_MANIFEST, _PRODUCT = "manifest.json", "gradcast-backup"
# A part may be one stored file in Base64, and neither database holds one of over 1 GB.
_LARGEST_MANIFEST, _LARGEST_PART = 4 * 2**20, 1536 * 2**20
NEWER = "A newer release of Gradcast made this backup. Upgrade Gradcast, and restore it then."


class DamagedError(RefusalError):
    def __init__(self, detail: object) -> None:
        super().__init__(f"The backup is damaged ({detail}). Nothing was changed.")


@dataclass(frozen=True)
class StoredTable:
    columns: list[str]
    rows: int
    parts: int
    highest_id: int


@dataclass(frozen=True)
class Manifest:
    made_at: str
    migrations: list[Migration]
    # Each tells whether a key is the same, and gives nothing of it away.
    key_fingerprint: str
    secret_fingerprint: str
    tables: dict[str, StoredTable]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def secret_fingerprint() -> str:
    return salted_hmac("backup", "fingerprint", algorithm="sha256").hexdigest()[:16]


def part_name(table: str, number: int) -> str:
    return f"tables/{table}/{number:06}.json"


def write_manifest(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    facts = {"product": _PRODUCT, "format": FORMAT, **asdict(manifest)}
    archive.writestr(_MANIFEST, json.dumps(facts, indent=1))


@contextmanager
def opened(file: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    try:
        archive = zipfile.ZipFile(file)
    except OSError as error:
        raise RefusalError(f"Cannot read {file}: {error.strerror}.") from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise RefusalError(f"{file} is not a Gradcast backup, or it has been cut short.") from None
    with archive:
        facts = read_member(archive, _MANIFEST) if _MANIFEST in archive.namelist() else None
        if not isinstance(facts, dict) or facts.get("product") != _PRODUCT:
            raise RefusalError(f"{file} is not a Gradcast backup.")
        yield archive, _manifest_of(facts)


def read_member(archive: zipfile.ZipFile, name: str) -> Any:
    try:
        size = archive.getinfo(name).file_size
        if size > (_LARGEST_MANIFEST if name == _MANIFEST else _LARGEST_PART):
            raise DamagedError(f"{name} is larger than Gradcast would make it")
        with archive.open(name) as member:
            return json.loads(member.read(size + 1))  # Asked for all, it would not stop at `size`.
    except KeyError:
        raise DamagedError(f"it lacks {name}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise DamagedError(f"{name} cannot be read") from None


def _manifest_of(facts: dict[str, Any]) -> Manifest:
    try:
        if facts["format"] > FORMAT:
            raise RefusalError(NEWER)
        return Manifest(
            made_at=_checked_time(facts["made_at"]),
            migrations=sorted((str(app), str(name)) for app, name in facts["migrations"]),
            key_fingerprint=str(facts["key_fingerprint"]),
            secret_fingerprint=facts["secret_fingerprint"],
            tables={
                name: StoredTable(
                    list(map(str, each["columns"])),
                    *(_checked_count(each[count]) for count in ("rows", "parts", "highest_id")),
                )
                for name, each in facts["tables"].items()
            },
        )
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise DamagedError("its manifest is incomplete") from None


def _checked_time(text: str) -> str:
    datetime.fromisoformat(text)
    return text


def _checked_count(number: Any) -> int:
    if not 0 <= int(number) < 2**63 - 1:
        raise ValueError(number)
    return int(number)
