import json
from typing import Any

from django.db.models import Field, ForeignObject, Lookup


@Field.register_lookup
@ForeignObject.register_lookup
class Among(Lookup):
    """`field__among=values`: like `__in`, but one parameter however long the list is."""

    lookup_name = "among"
    prepare_rhs = False

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, params = self.process_lhs(compiler, connection)
        return f"{column} IN (SELECT value FROM json_each(%s))", (*params, json.dumps(self.rhs))

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, params = self.process_lhs(compiler, connection)
        # Only an array of the column's own type is hashed. Any other is searched for each row.
        kind = self.lhs.output_field.cast_db_type(connection)
        kind = "text" if kind.startswith("varchar") else kind
        values = self.rhs
        if {*map(type, values)} == {int}:  # One literal is parsed ten times faster than many.
            values = "{" + ",".join(map(str, values)) + "}"
        return f"{column} = ANY(%s::{kind}[])", (*params, values)
