"""gate's SQL: named queries, numbered migrations and the demo's scripts."""

import re
from functools import cache
from importlib.resources import files


def script(path: str) -> str:
    return files(__name__).joinpath(path).read_text(encoding="utf-8")


@cache
def queries(topic: str) -> dict[str, str]:
    """The statements of queries/TOPIC.sql, each under the name in its `-- name:` line."""
    _, *parts = re.split(r"^-- name: (\w+)\n", script(f"queries/{topic}.sql"), flags=re.MULTILINE)
    return {name: text.strip().removesuffix(";") for name, text in zip(parts[::2], parts[1::2], strict=True)}


def migrations(schema: str) -> list[str]:
    """The scripts of migrations/SCHEMA in order. A schema's version is how many it has had."""
    folder = files(__name__).joinpath("migrations", schema)
    names = sorted(entry.name for entry in folder.iterdir() if entry.name.endswith(".sql"))
    return [script(f"migrations/{schema}/{name}") for name in names]
