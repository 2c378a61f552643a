"""The highest ID that each table has ever given out.

Undo history names rows that have been deleted since, so no ID may be given out twice.
"""

from collections.abc import Mapping

from django.db import connection

_POSTGRESQL_SEQUENCES = """
    SELECT owner.relname, link.objid::regclass::text, pg_sequence_last_value(link.objid)
    FROM pg_sequence JOIN pg_depend link ON link.objid = seqrelid
    JOIN pg_class owner ON owner.oid = link.refobjid
    WHERE link.classid = 'pg_class'::regclass AND link.deptype IN ('a', 'i')
    AND pg_table_is_visible(owner.oid) AND owner.relname = ANY(%s)
"""


def highest_ids(tables: list[str]) -> dict[str, int]:
    if not tables:
        return {}
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(_POSTGRESQL_SEQUENCES, [tables])
        else:
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
        return {row[0]: row[-1] for row in cursor.fetchall() if row[0] in tables and row[-1]}


def continue_after(highest: Mapping[str, int]) -> None:
    """Have each table's next ID be higher than this. No table is ever set back."""
    now = highest_ids(list(highest))
    behind = {table: last for table, last in highest.items() if last > now.get(table, 0)}
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(_POSTGRESQL_SEQUENCES, [list(behind)])
            for table, sequence, _ in cursor.fetchall():
                cursor.execute("SELECT setval(%s, %s)", [sequence, behind[table]])
        else:
            for table, last in behind.items():
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
