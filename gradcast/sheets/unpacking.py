"""Unpacking a workbook's parts within the limits, before its reader holds them whole."""

from collections.abc import Iterator
from copy import copy
from zipfile import BadZipFile, ZipFile

from gradcast.sheets import limits

BLOCK_BYTES = 1 << 22
_DESCRIBING = ("workbook.xml", "workbook.xml.rels", "styles.xml")


def check_parts(archive: ZipFile) -> None:
    """All but the sheets of an XLSX file, each of which is unpacked when it is surveyed."""
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    for member in archive.infolist():
        name = member.filename.lower()
        if name.endswith(_DESCRIBING):
            limits.check_description_size(member.file_size)
        if name.endswith((*_DESCRIBING, "sharedstrings.xml", "content.xml", "manifest.xml")):
            for _ in blocks_of(archive, member.filename):
                pass


def blocks_of(archive: ZipFile, part: str) -> Iterator[bytes]:
    member = copy(archive.getinfo(part))
    # The reader does not stop at the size that a part claims, so neither may this.
    left, member.file_size = member.file_size, member.file_size + BLOCK_BYTES
    with archive.open(member) as stream:
        while block := stream.read(BLOCK_BYTES):
            if (left := left - len(block)) < 0:
                raise BadZipFile(part)
            if len(block) == BLOCK_BYTES and b"<" not in block:
                limits.check_cell_length(BLOCK_BYTES)
            yield block
