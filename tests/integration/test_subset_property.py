"""Random schemas, changes and edits of the subset. After every round the target equals the model's subset."""

import os
from collections import Counter
from functools import cache, partial
from random import Random

import pytest
import yaml
from psycopg import sql

from gate.mask.key import Key
from gate_bus.postgres.connection import connect, one
from tests.rig import KEY, rows, until
from tests.subset_model import Model, World

SEEDS = int(os.environ.get("GATE_TEST_SUBSET_SEEDS", "12"))
ROUNDS = 6
NOTHING_IS_OPEN = "SELECT pg_snapshot_xmin(s) = pg_snapshot_xmax(s) FROM pg_current_snapshot() AS s"


def statement(table, old, new):
    def cells(row):
        return sql.SQL(", ").join(sql.Literal(row[name]) for name in table.columns).as_string()

    columns = ", ".join(table.columns)
    if not old:
        return f"INSERT INTO {table.name} VALUES ({cells(new)})"
    twins = f"SELECT tableoid, ctid FROM {table.name} WHERE ({columns}) IS NOT DISTINCT FROM ({cells(old)})"
    action = f"UPDATE {table.name} SET ({columns}) = ({cells(new)})" if new else f"DELETE FROM {table.name}"
    return f"{action} WHERE (tableoid, ctid) = ({twins} LIMIT 1)"


def place_of(connection, table, key):
    seed = int.from_bytes(Key(KEY).derive(f"subset {table}")[:8], signed=True)
    return 50 + 100 * one(connection, "SELECT hashtextextended(%s, %s)", [key, seed]) / 2**64


def visible(table, row):
    """Of a masked key, only whether it is there. That its joins hold is tested apart."""
    return tuple(row[name] is None if name.endswith("code") else row[name] for name in table.columns)


def copy_of(rig, table):
    return [dict(zip(table.columns, row, strict=True)) for row in rows(rig.target, f"TABLE {table.name}")]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_round_matches_the_model_and_moves_only_the_difference(rig, seed):
    world = World(random := Random(seed))
    data = ";".join(statement(table, None, row) for table in world.tables for row in table.rows)
    rig.set_up(world.tables_sql(), data, yaml.safe_dump(world.policy()))
    before, changes = {}, []
    with rig.serving(), connect(rig.source, "test") as source:
        draw = cache(partial(place_of, source))
        for _ in range(ROUNDS):
            # A transaction that is open anywhere in the cluster would make the next round send rows again.
            until(lambda: one(source, NOTHING_IS_OPEN))
            moved = rig.consume()
            model = Model(world, draw)
            expected = model.subset()
            copy = {table.name: copy_of(rig, table) for table in world.tables}
            for table in world.tables:
                wanted = Counter(visible(table, row) for row in expected[table.name])
                assert Counter(visible(table, row) for row in copy[table.name]) == wanted, table
                assert_masked_keys_join(table, expected, copy)
                if table.name in before and (table.key or table in model.cut):
                    touched = {new["n"] for changed, _, new in changes if changed is table and new}
                    touched |= {
                        row[0] for row in (wanted - before[table.name]) + (before[table.name] - wanted)
                    }
                    assert moved[table.name].rows <= 2 * sum(row[0] in touched for row in wanted.elements())
                    assert not moved[table.name].reloaded
                before[table.name] = wanted
            if changes := world.change():
                rows(rig.source, ";".join(statement(*change) for change in changes))
            if random.random() < 0.4:
                world.edit_entries()
                rig.policy.write_text(yaml.safe_dump(world.policy()))
    assert "secret-" not in rig.wire()


def assert_masked_keys_join(table, expected, copy):
    for link in table.links:
        if (parent := link.parents[0]).key_kind == "masked":

            def joined(tables, link=link, parent=parent):
                numbers = {row["code"]: row["n"] for row in tables[parent.name]}
                return Counter(
                    (row["n"], numbers.get(row[f"{link.name}_code"])) for row in tables[table.name]
                )

            assert joined(copy) == joined(expected)
