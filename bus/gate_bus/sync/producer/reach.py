"""What the result of a policy's SQL condition depends on. It goes by the words, and errs on the far side."""

import re
from enum import IntEnum

from gate_bus.postgres.connection import Connection
from gate_bus.sync.producer.snapshot import SQL

_CLOCK = re.compile(
    r"\b(now|today|tomorrow|yesterday|current_\w+|localtime\w*|\w+_timestamp|tablesample|pg_\w+|txid_\w+"
    r'|\w+_to_xml\w*)\b|\bage"?\s*\(|\bu&',
    re.IGNORECASE,
)
_SUBQUERY = re.compile(r"\b(select|table)\b", re.IGNORECASE)
_NAME = re.compile(r'(?="((?:[^"]|"")+)")|([\w$]+|[-+*/<>=~!@#%^&|`?]+)')


class Reach(IntEnum):
    ROW = 0  # it changes only when its row is written
    DATABASE = 1  # or when anything in the database is
    WORLD = 2  # or with no write at all: it reads the clock, a sequence or another server


def reach(connection: Connection, condition: str) -> Reach:
    if _CLOCK.search(condition):
        return Reach.WORLD
    names = [quoted.replace('""', '"') or plain.lower() for quoted, plain in _NAME.findall(condition)]
    has_subquery = bool(_SUBQUERY.search(condition))
    [(is_opaque, has_own_code)] = connection.execute(SQL["reach"], {"names": names, "reads": has_subquery})
    if is_opaque:
        return Reach.WORLD
    return Reach.DATABASE if has_subquery or has_own_code else Reach.ROW
