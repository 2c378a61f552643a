"""Workbooks from their XML, for what no library would write."""

import io
import zipfile
import zlib
from dataclasses import dataclass

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATED = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_LINKS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'


@dataclass
class Bomb:
    """A member that is `piece` again and again, made without ever holding it."""

    head: str
    piece: str
    megabytes: int
    tail: str = ""
    admits_size: bool = True

    def add_to(self, archive, name):
        block = (self.piece * (2**20 // len(self.piece))).encode()
        pieces = [self.head.encode(), *[block] * self.megabytes, self.tail.encode()]
        packer, checksum = zlib.compressobj(wbits=-15), 0
        packed = {p: packer.compress(p) + packer.flush(zlib.Z_FULL_FLUSH) for p in set(pieces)}
        archive.writestr(name, b"".join(map(packed.get, pieces)) + packer.flush())
        for each in pieces:
            checksum = zlib.crc32(each, checksum)
        member = archive.getinfo(name)
        member.compress_type, member.CRC = zipfile.ZIP_DEFLATED, checksum
        member.file_size = sum(map(len, pieces)) if self.admits_size else 1000
        archive.fp.seek(member.header_offset)
        archive.fp.write(member.FileHeader(zip64=False))


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            if isinstance(content, Bomb):
                content.add_to(archive, name)
            else:
                archive.writestr(name, content)
    return file.getvalue()


def xlsx_members(rows, *, after="", sheets=1):
    numbers = range(1, sheets + 1)
    named = "".join(f'<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    link = '<Relationship Id="r{0}" Type="{1}/worksheet" Target="worksheets/sheet{0}.xml"/>'
    links = "".join(link.format(n, _RELATED) for n in numbers)
    book = f'<Relationship Id="r" Type="{_RELATED}/officeDocument" Target="xl/workbook.xml"/>'
    sheet = f"<worksheet {_MAIN}><sheetData>{rows}</sheetData>{after}</worksheet>"
    return {
        "_rels/.rels": f"{_LINKS}{book}</Relationships>",
        "xl/workbook.xml": (
            f'<workbook {_MAIN} xmlns:r="{_RELATED}"><sheets>{named}</sheets></workbook>'
        ),
        "xl/_rels/workbook.xml.rels": f"{_LINKS}{links}</Relationships>",
    } | {f"xl/worksheets/sheet{n}.xml": sheet for n in numbers}


def ods_members(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="S">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>",
    }


def open_document(rows):
    return zipped(ods_members(rows))


def cell(value, attributes=""):
    return (
        f'<table:table-cell office:value-type="string" {attributes}>'
        f"<text:p>{value}</text:p></table:table-cell>"
    )
