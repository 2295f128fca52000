"""Each rule of docs/subsets.md, on a database that is small enough to check by eye."""

import pytest

from gate_bus.postgres import catalog
from gate_bus.sync.producer.subset import addresses
from gate_bus.sync.producer.subset.search import Search
from tests.rig import rows, until
from tests.subsets import SHOP, SHOP_ROWS, STRICT_TENANT, TENANT, ids, set_up, write_policy

PEOPLE = "CREATE TABLE people (id int PRIMARY KEY, ssn text)"


def changes(rig):
    """Syncs, and gives (rows, deleted) for each table that had any. None may be reloaded."""
    moved = rig.sync()
    assert not any(counts.reloaded for counts in moved.values())
    return {name: counts[:2] for name, counts in moved.items() if any(counts)}


def test_children_belong_and_parents_come_without_their_other_children(rig):
    set_up(rig, SHOP, SHOP_ROWS, TENANT).sync()
    # 3 referred 2, and 5 gave to 1. Their orders stay out, as do 4, whom 1 referred, and the guest's order.
    assert ids(rig, "customers", "orders", "lines", "gifts", "products") == [
        [1, 2, 3, 5],
        [10, 11, 20],
        [100, 110, 200],
        [1, 2],
        [1, 2, 3],
    ]
    assert rig.audit().clean


def test_strict_clears_what_it_can_and_follows_a_parent_across_the_line(rig):
    set_up(rig, SHOP, SHOP_ROWS, STRICT_TENANT).sync()
    referrers = "SELECT id, referrer FROM customers ORDER BY 1"
    assert rows(rig.target, referrers) == [(1, None), (2, None)] and ids(rig, "gifts") == [[1]]
    assert changes(rig) == {}
    rows(rig.source, "UPDATE customers SET tenant = 7 WHERE id = 3")
    assert changes(rig) == {"customers": (2, 1), "orders": (1, 0), "lines": (1, 0)}
    assert rows(rig.target, referrers) == [(1, None), (2, 3), (3, None)]
    rows(rig.source, "UPDATE customers SET tenant = NULL WHERE id = 3")
    assert changes(rig) == {"customers": (1, 2), "orders": (0, 1), "lines": (0, 1)}
    assert rows(rig.target, referrers) == [(1, None), (2, None)]
    write_policy(rig, TENANT)
    assert changes(rig) == {"customers": (3, 1), "gifts": (1, 0)}
    assert rows(rig.target, referrers) == [(1, None), (2, 3), (3, None), (5, None)]


def test_other_entries_narrow_a_table_or_take_it_out_of_the_descent(rig):
    tenant = "subset:\n  customers: {where: tenant = 7}\n"
    set_up(rig, SHOP, SHOP_ROWS, f"{tenant}  orders: {{where: total > 100}}\n  products: needed").sync()
    assert ids(rig, "orders", "lines", "products") == [[11, 50], [110, 500], [1]]
    write_policy(rig, f"{tenant}  orders: whole")
    rig.sync()
    assert rig.same("TABLE orders ORDER BY 1", "TABLE lines ORDER BY 1")
    assert ids(rig, "customers") == [[1, 2, 3, 4, 5]]


def test_a_percentage_depends_on_the_key_and_raising_it_only_adds_rows(rig, monkeypatch):
    monkeypatch.setattr(addresses, "BATCH", 100)
    data = "INSERT INTO people SELECT n, '224-30-' || (1000 + n) FROM generate_series(1, 4000) n"
    set_up(rig, PEOPLE, data, "subset: {people: {percent: 5}}", {}).sync()
    [few] = ids(rig, "people")
    write_policy(rig, "subset: {people: {percent: 25}}", {})
    moved = changes(rig)
    [more] = ids(rig, "people")
    assert 150 < len(few) < 250 and 900 < len(more) < 1100
    assert set(few) < set(more) and moved == {"people": (len(more) - len(few), 0)}
    rig.key = "quite another key for the tests"
    rig.sync()
    assert len(set(more) & set(*ids(rig, "people"))) < 400
    held = len(*ids(rig, "people"))
    write_policy(rig, "", {})
    assert changes(rig) == {"people": (4000 - held, 0)} and rig.same("TABLE people ORDER BY 1")


def test_a_condition_may_read_other_tables_and_end_in_a_comment(rig):
    condition = "email LIKE 'b%' AND EXISTS (SELECT FROM orders o WHERE o.customer = customers.id AND total > 100) -- $1 {big}"
    set_up(rig, SHOP, SHOP_ROWS, f'subset: {{customers: {{where: "{condition}", strict: true}}}}').sync()
    assert ids(rig, "customers") == [[1, 3]]
    rows(rig.source, "UPDATE orders SET total = 505 - total WHERE id IN (30, 40)")
    rig.sync()
    assert ids(rig, "customers", "orders") == [[1, 4], [10, 11, 40]]


def test_stores_and_their_managers_refer_to_each_other(either):
    schema = """
    CREATE TABLE store (id int PRIMARY KEY, manager int NOT NULL);
    CREATE TABLE staff (id int PRIMARY KEY, store int NOT NULL REFERENCES store DEFERRABLE INITIALLY DEFERRED);
    ALTER TABLE store ADD FOREIGN KEY (manager) REFERENCES staff"""
    data = "INSERT INTO staff VALUES (1, 1), (2, 1), (3, 2), (4, 2), (5, 3); INSERT INTO store VALUES (1, 1), (2, 3), (3, 5)"
    rig = set_up(either, schema, data, "subset: {store: {where: id = 1}}")
    rig.sync()
    assert ids(rig, "store", "staff") == [[1], [1, 2]]
    rows(rig.source, "UPDATE store SET manager = 4 WHERE id = 1")
    rig.sync()
    assert ids(rig, "store", "staff") == [[1, 2], [1, 2, 3, 4]]
    write_policy(rig, "subset: {store: {where: id = 1, strict: true}}")
    rig.sync()
    assert ids(rig, "store", "staff") == [[], []]


def test_a_long_chain_is_followed_both_ways_in_a_few_statements(rig, monkeypatch):
    schema = """
    CREATE TABLE users (id int PRIMARY KEY);
    CREATE TABLE versions (id int PRIMARY KEY, author int REFERENCES users, previous int REFERENCES versions);
    CREATE INDEX ON versions (previous)"""
    data = """
    INSERT INTO users VALUES (1), (2);
    INSERT INTO versions SELECT n, 2 - (n = 1000)::int, nullif(n - 1, 0) FROM generate_series(1, 2000) n;
    INSERT INTO versions VALUES (0, 2, 999); ANALYZE"""
    statements, run = [], Search._addresses
    monkeypatch.setattr(
        Search, "_addresses", lambda self, query: statements.append(query) or run(self, query)
    )
    set_up(rig, schema, data, "subset: {users: {where: id = 1}}").sync()
    assert ids(rig, "versions") == [list(range(1, 2001))] and len(statements) < 20


def test_a_table_without_a_key_keeps_its_twins_and_notices_a_swap(rig):
    schema = "CREATE TABLE users (id int PRIMARY KEY, active bool); CREATE TABLE visits (id int REFERENCES users, email text)"
    data = "INSERT INTO users VALUES (1, true), (2, false), (3, true); INSERT INTO visits SELECT id, id || '@corp.example' FROM users, generate_series(1, 2)"
    set_up(rig, schema, data, "subset: {users: {where: active}}", {"visits.email": "token"}).sync()
    rows(rig.source, "UPDATE users SET active = NOT active WHERE id < 3")
    assert changes(rig)["visits"] == (2, 2) and ids(rig, "visits") == [[2, 2, 3, 3]]
    rows(rig.source, "DELETE FROM visits WHERE ctid = (SELECT min(ctid) FROM visits WHERE id = 3)")
    assert changes(rig) == {"visits": (1, 2)} and ids(rig, "visits") == [[2, 2, 3]]


@pytest.mark.parametrize("many", [200, 1])
def test_partitions_do_not_lend_each_other_rows_that_lie_in_the_same_place(rig, monkeypatch, many):
    monkeypatch.setattr(catalog, "MANY_PARTITIONS", many)
    schema = """
    CREATE TABLE users (id int PRIMARY KEY) PARTITION BY RANGE (id);
    CREATE TABLE early PARTITION OF users FOR VALUES FROM (0) TO (10);
    CREATE TABLE late PARTITION OF users DEFAULT;
    CREATE TABLE events (id int, who int REFERENCES users) PARTITION BY LIST ((id % 2));
    CREATE TABLE odd PARTITION OF events FOR VALUES IN (1);
    CREATE TABLE even PARTITION OF events DEFAULT"""
    data = "INSERT INTO users VALUES (1), (2), (11), (12); INSERT INTO events VALUES (1, 1), (2, 2), (3, 11), (4, 12)"
    set_up(rig, schema, data, 'subset: {users: {where: "users.id IN (1, 12)", strict: true}}').sync()
    assert ids(rig, "users", "events") == [[1, 12], [1, 4]]
    write_policy(rig, 'subset: {users: {where: "id IN (1, 11)"}}')
    rig.sync()
    assert ids(rig, "users", "events") == [[1, 11], [1, 3]]


def test_references_of_every_kind_are_followed_and_their_masked_ends_join(rig):
    schema = """
    CREATE TABLE users (id int PRIMARY KEY, login varchar(40) UNIQUE);
    CREATE TABLE products (id int PRIMARY KEY);
    CREATE TABLE posts (id int PRIMARY KEY, author varchar(14));
    CREATE TABLE likes (id int PRIMARY KEY, kind text, object_id text)"""
    data = """
    INSERT INTO users VALUES (1, 'ann'), (2, 'bob'); INSERT INTO products VALUES (2);
    INSERT INTO posts VALUES (1, 'bob'), (2, 'ann'), (3, 'gone');
    INSERT INTO likes VALUES (1, 'Post', '1'), (2, 'Post', '2'), (3, 'User', '1'), (4, 'User', '2'),
                             (5, 'Product', '2'), (6, 'Unlisted', 'x'), (7, NULL, '1')"""
    sections = """
subset: {users: {where: id = 1}}
references:
  posts.author: users.login
  likes.object_id: {by: kind, to: {Post: posts.id, User: users.id, Product: products.id}}"""
    set_up(rig, schema, data, sections, {"users.login": "token", "posts.author": "token"}).sync()
    assert ids(rig, "posts", "likes") == [[2], [2, 3, 5]]
    assert rows(rig.target, "SELECT login <> 'ann' FROM posts JOIN users ON author = login") == [(True,)]


def test_keys_are_compared_as_their_foreign_key_compares_them(rig):
    schema = """
    CREATE SCHEMA hidden; CREATE EXTENSION citext SCHEMA hidden;
    CREATE TABLE users (id int, login hidden.citext UNIQUE, code text COLLATE "C" UNIQUE);
    CREATE TABLE posts (id int, login hidden.citext REFERENCES users (login), code text COLLATE "POSIX" REFERENCES users (code))"""
    data = "INSERT INTO users VALUES (1, 'Ann', 'a'), (2, 'Bob', 'b'); INSERT INTO posts VALUES (1, 'ANN', NULL), (2, 'bob', 'b'), (3, NULL, 'a')"
    set_up(rig, schema, data, "subset: {users: {where: id = 1}}").sync()
    assert ids(rig, "users", "posts") == [[1], [1, 3]]


@pytest.mark.parametrize(
    ("definition", "kept"),
    [
        ("FOREIGN KEY (shop, other) REFERENCES users (shop, id), CHECK (other <> id + 9)", [(1, None)]),
        ("FOREIGN KEY (shop, other) REFERENCES users (shop, id) MATCH FULL", []),
        ("FOREIGN KEY (other) REFERENCES users, CHECK (num_nonnulls(other, id) = 2)", []),
        (
            "FOREIGN KEY (other) REFERENCES users, twice int NOT NULL GENERATED ALWAYS AS (other * 2) STORED",
            [],
        ),
    ],
)
def test_strict_keeps_a_row_out_when_its_table_would_refuse_the_null(rig, definition, kept):
    schema = f"""
    CREATE TABLE users (id int PRIMARY KEY, shop int, UNIQUE (shop, id));
    CREATE TABLE notes (id int PRIMARY KEY REFERENCES users, shop int NOT NULL, other int, {definition})"""
    data = "INSERT INTO users VALUES (1, 1), (2, 1); INSERT INTO notes VALUES (1, 1, 2)"
    set_up(rig, schema, data, "subset: {users: {where: id = 1, strict: true}}").sync()
    assert rows(rig.target, "SELECT shop, other FROM notes") == kept


def test_a_reference_that_is_masked_to_null_needs_no_parent(rig):
    set_up(rig, SHOP, SHOP_ROWS, TENANT, {"customers.referrer": "null"}).sync()
    assert ids(rig, "customers") == [[1, 2, 5]]


def test_a_note_loses_the_name_of_somebody_who_was_left_out(rig):
    schema = "CREATE TABLE people (id int PRIMARY KEY, full_name text, note text)"
    data = "INSERT INTO people VALUES (1, 'Ann Okafor', 'see zdravko_kvaternik.pdf'), (2, 'Zdravko Kvaternik', '')"
    masks = {"people.full_name": {"mask": "fake", "kind": "full_name"}, "people.note": "scrub"}
    set_up(rig, schema, data, "subset: {people: {where: id = 1}}", masks).sync()
    assert ids(rig, "people") == [[1]] and "kvaternik" not in rig.wire().lower()
    write_policy(rig, "subset: {people: {where: id = 1}}", masks | {"people.note": "keep"})
    rows(rig.source, "UPDATE people SET note = 'ask Zdravko Kvaternik' WHERE id = 1")
    rig.sync()
    assert not rig.audit().clean


def test_a_standby_can_be_the_source(own_rig, server, new_cluster):
    rig, standby = set_up(own_rig, SHOP, SHOP_ROWS, STRICT_TENANT), new_cluster()
    standby.run("pg_basebackup", "-d", server.url(), "-D", str(standby.data), "-R", "--no-sync", "-c", "fast")
    standby.start()
    url = rig.url(rig.producer, rig.source).replace(str(server.folder), str(standby.folder))
    with rig.serving(url):
        rig.consume()
        rows(rig.source, "UPDATE customers SET tenant = 7 WHERE id = 3")
        until(lambda: rows(url, "SELECT tenant FROM customers WHERE id = 3") == [(7,)])
        rig.consume()
    assert ids(rig, "customers", "orders") == [[1, 2, 3], [10, 11, 20, 30]]
