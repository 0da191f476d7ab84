"""Reading and writing many rows. Building a model instance costs ten times what SQLite needs to store its row."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import Any, TypeVar

from django.db import connections, models, transaction
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast

BATCH = 5000
PLAIN = (models.CharField, models.TextField, models.IntegerField, models.FloatField, models.BooleanField)
T = TypeVar("T")


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def among(ids: Iterable[int]) -> RawSQL:
    """For `__in`. Django prepares each value of a list on its own, and SQLite limits their number."""
    return RawSQL(",".join(map("{:d}".format, ids)) or "NULL", ())


def insert(
    model: type[models.Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    using: str = "default",
    **shared: Any,
) -> None:
    """Store rows of values for the fields `names`. Other fields take their value from `shared`, or their default.

    Each batch is its own transaction, so that coders' saves get their turn in between.
    """
    database = connections[using]
    fields = {
        field.attname: field for field in model._meta.concrete_fields if field.attname in names or not field.primary_key
    }
    varying = [fields.pop(name) for name in names]
    constants = [f.get_db_prep_save(shared.get(name, f.get_default()), database) for name, f in fields.items()]
    converted = [(i, f) for i, f in enumerate(varying) if not (f.is_relation or isinstance(f, PLAIN))]
    columns = [database.ops.quote_name(str(field.column)) for field in (*varying, *fields.values())]
    statement = f"INSERT INTO {database.ops.quote_name(model._meta.db_table)} ({', '.join(columns)}) VALUES "
    for batch in batches(rows):
        values = [[*row, *constants] for row in batch]
        for index, field in converted:
            # Both databases take JSON as text, and Django's own preparation of it is slow.
            prepare = (
                json.dumps
                if isinstance(field, models.JSONField)
                else partial(field.get_db_prep_save, connection=database)
            )
            for row in values:
                row[index] = None if row[index] is None else prepare(row[index])
        _execute(using, statement, values)


def _execute(using: str, statement: str, values: list[list[Any]]) -> None:
    with transaction.atomic(using), connections[using].cursor() as cursor:
        if connections[using].vendor == "postgresql":  # its executemany makes a round trip per row
            from psycopg2.extras import execute_values

            execute_values(cursor.cursor, statement + "%s", values, page_size=BATCH)
        else:
            cursor.executemany(f"{statement}({', '.join(['%s'] * len(values[0]))})", values)


def as_text(field: str) -> Cast:
    """Select a JSON list unparsed, for `as_set`: few lists differ, so each is parsed once."""
    return Cast(field, models.TextField())


@lru_cache(maxsize=4096)
def as_set(text: str) -> frozenset[Any]:
    return frozenset(json.loads(text))
