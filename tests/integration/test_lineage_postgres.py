"""Lineage against what Postgres really returns. The planted word matches no value rule."""

import psycopg
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gate.config.model import Pii
from gate.detect.names import classify
from gate.lineage.analysis import analyse

SCHEMA = """
create table users (id int, full_name text, plan text, phones text[], data jsonb);
insert into users values (1, 'zelda', 'gold', '{zelda}',
    '{"email": "zelda", "customer": {"name": "zelda"}}');
create table products (id int, name text);
insert into products values (1, 'bolt');
create table scratch (a text, b text);
"""

QUERIES = """
select id, upper(full_name), full_name::text as n, plan from users
select distinct on (plan) trim(full_name), substring(full_name from 1 for 9), plan from users
select coalesce(nullif(plan, 'gold'), full_name), format('%s', full_name), greatest(full_name, 'a') from users
select overlay(full_name placing 'x' from 9), replace('a', 'a', full_name), full_name collate "C" from users
select regexp_replace('a', 'a', full_name), translate(full_name, '', ''), lpad('', 5, full_name) from users
select concat_ws(full_name, 'a', 'b'), split_part(full_name, ',', 1), to_char(1, full_name) from users
select string_agg(plan, full_name), json_object_agg(full_name, id), array_agg(full_name) from users
select array_to_string(array[1, 2], full_name), array[full_name], (id, full_name), row(full_name) from users
select phones[1], unnest(phones), phones[1:1] from users
select data->>'email', data['email'], data#>'{customer,name}', jsonb_path_query(data, '$.email') from users
select jsonb_extract_path_text(data, 'customer', 'name'), to_json(data->'email') from users
select json_build_object('a', full_name), xmlelement(name a, full_name), xmlforest(full_name as a) from users
select first_value(full_name) over w, lead(plan, 1, full_name) over w from users window w as (order by id)
select percentile_disc(0.5) within group (order by full_name) from users
select pg_catalog.lower(full_name), convert_from(full_name::bytea, 'utf8') from users
select (u).full_name, (u.*)::text, row(u.*), array_agg(u) over () from users u
select (u.*), u.* as x from users u
select u from only users u
select "U" from public.users as "U"
select plan, users from products join users using (id)
select t from products, (select * from users) t
select to_json(t) from (table users) t
select b from users u(a, b)
select b from (select * from users) t(a, b)
with t(a, b) as (select * from users) select b from t
with t as materialized (select * from users) select t from t
select x.b from (users cross join (select 1) s) x(a, b)
select * from (select id, full_name as x from users) a join (select 1 as y, 1 as id) b using (id)
select * from (select full_name as x, id from users) a natural join products
select n, p from users, unnest(phones) with ordinality t(p, n)
select t.* from users, unnest(phones) t
select r.email from users, jsonb_to_record(data) as r(email text)
select e from users u, rows from (unnest(u.phones)) e
select * from users u, lateral upper(u.full_name) x
select c from users u cross join lateral (select full_name) t(c)
select (select name from products union select full_name from users order by 1 desc limit 1)
(select name from products) union all (select full_name from users) order by 1
select name from products union all (with t as (select full_name x from users) select x from t)
select name from products union all values ((select full_name from users))
values ((select full_name from users), 1)
select (select max(x) from (select u.full_name as x) t) from users u
select full_name as plan, plan as full_name from users
select plan from (select full_name as plan from users) t
select max from (select max(full_name) from users) t
select "?column?" from (select full_name || '' from users) t
select full_name from (select full_name::varchar from users) t
select U&"full_name" as x from users
select/**/full_name/* a /* nested */ comment */x from users
select query_to_xml('select full_name x from users', true, true, '')
insert into scratch select plan, full_name from users returning a, b
insert into scratch select plan, full_name from users returning *
insert into scratch (b) values ((select full_name from users)) returning *
update products set name = u.full_name from users u returning name
update products p set (id, name) = (select id, full_name from users) returning p.*
delete from products using users u returning u.full_name as x, u
with t as (update users set id = 2 returning *) select full_name as x from t
"""


@pytest.fixture
def connection(database):
    with psycopg.connect(database(SCHEMA), autocommit=True) as connection:
        yield connection


def check(connection, sql):
    """Fails if the planted word is in a column that would not be redacted. Returns the plan and the cells."""
    with connection.transaction(force_rollback=True):
        cursor = connection.execute(sql)
        headings, rows = [column.name for column in cursor.description], cursor.fetchall()
    plan = analyse([sql], Pii())
    personal = ["zelda" in str([row[index] for row in rows]).lower() for index in range(len(headings))]
    if plan.unsure:
        return plan, personal
    if plan.wildcard:
        by_name = {output.name for output in plan.results[0] if output.type} | {"data"}
        forced = [heading in by_name or classify(heading) for heading in headings]
    else:
        assert plan.results, sql
        forced = [output.type for output in plan.results[0]]
        for output, heading in zip(plan.results[0], headings, strict=True):
            assert not output.type or output.name is None or output.name.lower() == heading.lower(), sql
    assert all(kind for kind, found in zip(forced, personal, strict=True) if found), sql
    return plan, personal


def test_no_planted_value_escapes(connection):
    for sql in QUERIES.strip().splitlines():
        _, personal = check(connection, sql)
        assert any(personal), sql


WRAPPERS = [
    "{}",
    "upper({})",
    "{}::text",
    "({} || '')",
    "coalesce({}, '')",
    "(select {})",
    "string_agg({}, '') over ()",
]
LAYERS = [
    "select {0} as a, {1} as b from ({2}) t",
    "select {0} a, {1} b from (select t.* from ({2}) t) s where b > '' order by a",
    "with t as ({2}) select {0} as a, {1} as b from t",
    "select * from (select {0}, {1} from ({2}) t) s(a, b)",
    "select name as a, name as b from products union all select {0}, {1} from ({2}) t",
    "select x as a, y as b from ({2}) t, lateral (select {0} as x, {1} as y) l",
]
expressions = st.builds(str.format, st.sampled_from(WRAPPERS), st.sampled_from("ab"))
layers = st.lists(st.tuples(st.sampled_from(LAYERS), expressions, expressions), min_size=1, max_size=4)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(layers)
def test_exactly_the_personal_columns_are_forced(connection, layers):
    sql = "select plan as a, full_name as b from users"
    for layer, first, second in layers:
        sql = layer.format(first, second, sql)
    plan, personal = check(connection, sql)
    assert not plan.unsure
    assert [bool(output.type) for output in plan.results[0]] == personal, sql
