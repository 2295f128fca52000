"""For the tests of subsets: a small shop, and policies that keep every column unless told otherwise."""

from contextlib import contextmanager

import yaml

from gate.mask.key import Key
from gate.mask.policy import Policy
from gate_bus.postgres.catalog import read_catalog
from gate_bus.postgres.connection import connect
from gate_bus.sync.producer.source import open_source
from tests.rig import rows

SHOP = """
CREATE TABLE products (id int PRIMARY KEY);
CREATE TABLE customers (id int PRIMARY KEY, tenant int, referrer int REFERENCES customers, email text);
CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers, total int);
CREATE TABLE lines (id int PRIMARY KEY, "order" int NOT NULL REFERENCES orders,
                    product int NOT NULL REFERENCES products);
CREATE TABLE gifts (id int PRIMARY KEY, giver int NOT NULL REFERENCES customers,
                    taker int NOT NULL REFERENCES customers)"""
# Customers 1 and 2 are tenant 7's. Order 50 is a guest's.
SHOP_ROWS = """
INSERT INTO products VALUES (1), (2), (3);
INSERT INTO customers SELECT *, 'buyer' || column1 || '@corp.example'
FROM (VALUES (1, 7, NULL), (2, 7, 3), (3, 8, NULL), (4, 8, 1), (5, 9, NULL)) v;
INSERT INTO orders VALUES (10, 1, 5), (11, 1, 500), (20, 2, 5), (30, 3, 500), (40, 4, 5), (50, NULL, 500);
INSERT INTO lines SELECT id * 10, id, 1 FROM orders;
INSERT INTO gifts VALUES (1, 1, 2), (2, 5, 1), (3, 3, 4)"""
TENANT = "subset: {customers: {where: tenant = 7}}"
STRICT_TENANT = "subset: {customers: {where: tenant = 7, strict: true}}"


def set_up(rig, schema, data, sections, masks=None):
    rig.set_up(schema, data, "tables: {}")
    write_policy(rig, sections, masks)
    return rig


def write_policy(rig, sections, masks=None):
    """`sections` start on line 1. `masks` are by table.column, or `skip` by table."""
    masks = {"customers.email": "token"} if masks is None else masks
    with connect(rig.source, "test") as connection:
        tables = {
            name: masks.get(name) or {c.name: masks.get(f"{name}.{c.name}", "keep") for c in table.stored}
            for name, table in read_catalog(connection).items()
        }
    rig.policy.write_text(f"{sections}\n{yaml.safe_dump({'tables': tables})}")


def ids(rig, *tables):
    return [[id_ for (id_,) in rows(rig.target, f"SELECT id FROM {table} ORDER BY 1")] for table in tables]


@contextmanager
def checked(rig):
    """The source, as `gate policy check` opens it."""
    url, key = rig.url(rig.producer, rig.source), rig.key and Key(rig.key)
    with open_source(url, Policy.load(str(rig.policy)), key, try_masks=True) as source:
        yield source
