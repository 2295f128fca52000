import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.config.model import Pii
from gate.errors import GateError
from gate.lineage.analysis import analyse
from gate.lineage.plain import plain_columns
from gate.lineage.plan import Output, Plan
from gate.lineage.script import split


def plan(sql, **pii):
    return analyse([sql], Pii(**pii))


def forced(sql, **pii):
    """The last result's types by position, with - for a column that stays."""
    found = plan(sql, **pii)
    assert not found.unsure, found.warnings
    return " ".join(output.type or "-" for output in found.results[-1])


@pytest.mark.parametrize(
    ("sql", "types"),
    [
        ("select id, email as x from users", "- email"),
        ("SELECT Id, EMAIL X FROM Users", "- email"),
        ("select upper(full_name) as n, max(dob), full_name::text as m from users", "name dob name"),
        ("select first_name || ' ' || last_name from users", "name"),
        ("select json_agg(full_name), string_agg(phone, ',') from users", "name phone"),
        ("select mode() within group (order by full_name) from users", "name"),
        ("select lag(full_name) over (order by id) from users", "name"),
        ("select case when id = 1 then email end, gender = 'F' from users", "email gender"),
        (
            "with a as (select id i, email x from users), b as (select x y, i from a) select * from b",
            "email -",
        ),
        ("with a(p, q) as (select id, email from users) select q, p from a", "email -"),
        ("with users as (select 1 as x) select x, (select email from users) from users", "- -"),
        ("select b, a from (select id, email from users) t(a, b)", "email -"),
        ("select x from (select *, email as x from users) t", "email"),
        ("select upper from (select upper(email) from users) t", "email"),
        ("select sku, 1 from products union select email, 2 from users", "email -"),
        ("select email from users union all select sku from products", "email"),
        ("select sku from products except select email from users", "-"),
        ("select a, b from things union select * from users", "row row"),
        ("select (select email from users u where u.id = o.user_id), id from orders o", "email -"),
        ("select (select u.email) from users u", "email"),
        ("select array(select phone from users)", "phone"),
        ("select x from users u, lateral (select u.email) l(x)", "email"),
        ("select p from users, unnest(phones) p", "phone"),
        ("select v from users, lateral (values (email), (note)) t(v)", "email"),
        ("select value from users u, jsonb_each_text(to_jsonb(u))", "row"),
        ("select g, email from generate_series(1, 3) g, users", "- email"),
        ("select c.name as a, p.name as b from customers c join products p on true", "name -"),
        ("select j.email x from (users join orders using (id)) j", "email"),
        ("select public.customers.name as a from public.customers", "name"),
        ("select name as x from t1 where email > ''", "name"),
        ("select name as x from products p, customers", "name"),
        ("select data->>'email', data->>'sku', f(data->'phone') from events", "email - phone"),
        ("select data#>>'{customer,name}', data->'customer'->>'name' from events", "name name"),
        ("select json_extract(data, '$.full_name') as x from events", "name"),
        ("select query_to_xml('select email x from users', true, true, '')", "email"),
        ("select u, id from users u", "row -"),
        ("select users from users", "row"),
        ("select city, country from city, users country", "- row"),
        ("select row_to_json(u), to_jsonb(u.*), u::text from users as u", "row row row"),
        ("select t from (select 1 + 1, full_name from users) t", "name"),
        ("select json_agg(t) from (select id, total from orders) t", "-"),
        ("select b from users u(a, b)", "row"),
        ("update users set note = 'x' returning full_name as n, id", "name -"),
        ("update users set note = full_name returning note", "name"),
        ("update orders o set n = 1 from users u returning u.email x, o.id", "email -"),
        ("delete from users returning phone p", "phone"),
        ("insert into log(a, b) select id, email from users returning b, a", "email -"),
        ("with gone as (delete from users returning email x) select x from gone", "email"),
        ("create temp table t as select email x, id from users; select id, x from t", "- email"),
        ("select email x into t from users; select x from t", "email"),
        ("create view v as select * from customers; select name as x from v", "name"),
        ("copy (select id, full_name from users) to stdout with csv", "- name"),
        ("copy users (id, full_name) to stdout", "- name"),
        ("\\copy (select id, full_name from users) to stdout csv", "- name"),
        (
            "with recursive r(a, b, c) as (select email, '', '' from users union all select '', a, b from r)"
            " select c from r",
            "email",
        ),
        # Counts, null tests and sort keys give no value away.
        ("select count(email) as email_count, count(distinct phone), count(*) from users", "- - -"),
        ("select email is null, exists (select email from users) from users", "- -"),
        ("select sum(case when email like '%.nz' then 1 else 0 end) from users", "-"),
        ("select max(id) filter (where email > ''), row_number() over (order by dob) from users", "- -"),
        ("select string_agg(sku, ',' order by email) from users where phone > '' order by dob", "-"),
        ("select price * quantity as total, email x from orders", "- email"),
        ("select max(length(email)), round(avg(char_length(trim(phone))), 1) from users", "- -"),
        ("select sum(octet_length(email)), bool_or(dob is null), num_nulls(dob, email) from users", "- - -"),
        ("select a.dob = b.dob, lower(a.email) <> lower(b.email) from users a, users b", "- -"),
        ("select created_at < dob, email is distinct from old_email from users", "- -"),
        ("with t as (select dob d from users) select a.d = b.d from t a, t b", "-"),
        # These do.
        ("select length(email), max(length(email)) over (partition by id) from users", "email email"),
        (
            "select max(length(replace(email, 'a', ''))), max(length(repeat('x', salary))) from t",
            "email salary",
        ),
        ("select max(length(email) || email), min(email) from users", "email email"),
        (
            "select dob < '1990-01-01', salary > id * 1000, email like old_email from users",
            "dob salary email",
        ),
        ("select u.gender = g.code, gender = code from users u, genders g", "gender gender"),
        ("select a.gender = b.gender from users a, users b", "gender"),
        ("select u.dob = v.dob from users u, (values ('1990-01-01')) v(dob)", "dob"),
        ("select dob = d from (select dob, date '1990-01-01' d from users) t", "dob"),
        ("select a.dob = b.dob from users a, (select dob from users union select now()) b", "dob"),
        ("select salary > n from users, generate_series(1, 9) n", "salary"),
        ("select date '1990-01-01' as d, dob = d from users", "- dob"),
        ("select nullif(gender, 'F') is null, nullif(email, '') is null from users", "gender -"),
        # Other dialects.
        ("select `id`, group_concat(`full_name` separator ', ') as n from `users`", "- name"),
        ("select 'O\\'Brien', email x, 'D\\'Arcy' from users", "- email -"),
        ("# the user's rows\nselect email x from users\\G", "email"),
        ("select email as x, upper(x) from users", "email email"),
        (".mode csv\n.headers off\nselect [full name] as n, id from users;", "name -"),
        ("select profile.email as x, raw:phone as y from main.crm.events", "email phone"),
        ("select y from users lateral view explode(emails) e as y", "email"),
        ("select top 5 [email] as x from dbo.users\nGO", "email"),
        # Scripts.
        ("\ufeff-- it's a comment;\r\nSELECT email x /* ; */ FROM users;\r\n", "email"),
        ("\\timing on\n\\pset format csv\nselect email x from users \\g\n\\echo done", "email"),
        ("\\set col full_name\nselect :col as x, :'other' from users where id = :id", "name -"),
        ("begin; set search_path = a; select $$;$$, E'\\';', email from users; commit", "- - email"),
        ("copy t from stdin;\nit's\tdata\n\\.\nselect email x from users;", "email"),
    ],
)
def test_follows_columns(sql, types):
    assert forced(sql) == types


@pytest.mark.parametrize(
    "sql",
    [
        "selec email as x from users",
        "select email as x from users where note = 'open",
        "prepare p as select email x from users; execute p",
        "declare c cursor for select * from users; fetch all c",
        "do $$ begin raise notice '%', (select full_name from users); end $$",
        "select full_name as n from users \\gset\n\\echo :n",
        "select email into @x from users; select @x",
        "select *, upper(full_name) from users",
        "select * from products union select * from customers",
        "select (u).* from users u",
        "select v from users unpivot (v for k in (email, phone))",
        "select email, " + " ".join(f"$a{number}$" for number in range(20_000)),
        "with " + ",".join(f"c{n + 1} as (select * from c{n} a, c{n} b)" for n in range(40)) + " table c40",
        "\\i /nowhere/query.sql",
        ".dump users",
        "select " + "(" * 3000 + "email" + ")" * 3000,
        "select left(email, 2) from users where id in (" + "1000000," * 40_000 + "1)",
    ],
    ids=lambda sql: sql[:50],
)
def test_leans_to_redacting(sql):
    found = plan(sql)
    assert found.unsure
    assert any("could not be followed" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "selec id from orders",
        "explain select email from users",
        "insert into users (email) values ('a@example.com')",
        "create table people (email text)",
        "select 2 * 3",
    ],
)
def test_nothing_to_force(sql):
    assert plan(sql)._replace(tables=()) == Plan()


def test_names_are_the_headings_that_postgres_prints():
    assert plan('select u.id, upper(email), dob::text, phone "P", 1 from users u').results == (
        (
            Output("id", None),
            Output("upper", "email"),
            Output("dob", "dob"),
            Output("P", "phone"),
            Output(None, None),
        ),
    )


def test_only_tables_give_context():
    sql = "select extract(year from day), trim(both from sku) from shop.orders where a is distinct from b"
    assert plan(sql).tables == ("orders",)


def test_each_statement_has_its_own_result():
    found = analyse(["select 1 as a; update t set a = 1", "select email from users"], Pii())
    assert found.results == ((Output("a", None),), (Output("email", "email"),))


def test_a_measure_is_harmless_whatever_it_is_called():
    sql = "select count(*) email, 100.0 * sum(case when dob is null then 1 else 0 end) / count(*) dob, "
    (result,) = plan(sql + "notes phone, unseal(a) ssn, max(b) salary, dob > now() x from users").results
    assert [output.is_derived for output in result] == [True, True, False, False, False, False]


def test_an_exempt_type_is_not_followed_but_shields_no_other():
    assert forced("select ip_address a, ip_address || full_name b from t", type_allowlist=["ip"]) == "- name"


@pytest.mark.parametrize(
    "sql",
    [
        "\\d+ users",
        "\\pset format csv\n\\sv staff_list",
        "create table a(id int, email text);\n.schema",
        "show full columns from customers",
        "describe users",
        "pragma table_info(users)",
        "select column_name, data_type from information_schema.columns where column_name like '%email%'",
        "select * from pg_catalog.pg_tables",
        "select attname, format_type(atttypid, null) from pg_attribute a join pg_class c on true",
        "select sql from sqlite_master",
    ],
)
def test_the_catalog_is_talk_about_data(sql):
    assert plan(sql) == Plan(is_catalog=True)


@pytest.mark.parametrize(
    "sql",
    [
        "select * from pg_stats",
        "select query from pg_stat_activity",
        "select * from information_schema.processlist",
        "select * from columns",
        "select 1 from information_schema.columns, app.columns",
        "select (select max(note) from users) from pg_class",
        "select dump_table(relname) from pg_class",
        "\\dt\n\\! cat users.csv",
        "\\dt\nupdate users set id = 1",
        "\\dt\nselect note from t",
        "describe select 1",
        "show processlist",
    ],
)
def test_whatever_may_print_a_value_is_not(sql):
    assert not plan(sql).is_catalog


@pytest.mark.parametrize(
    ("sql", "header", "tables"),
    [
        ("select name from products; select id from customers", "name", "products"),
        ("select id, name from products; select name from customers", "name", "customers"),
        ("select name from products; select name from customers", "name", "products customers"),
        ("table category; table customer", "category_id name", "category"),
        ("table products; table customers", "id name price", "products"),
        ("table products; table customers", "id name", "products customers"),
        ("table category; table customer", "category_id name email", "category customer"),
        ("select id, name from products; table customers", "id name", "products customers"),
        ("select id from products; select email from customers", "other", "products customers"),
        ("create view v as select * from customers; table v; select id from t", "id name", "customers v"),
    ],
)
def test_a_header_narrows_the_plan_to_the_statements_that_can_print_it(sql, header, tables):
    sql = sql.replace("table ", "select * from ")
    assert plan(sql).under(header.split()).tables == tuple(tables.split())


def test_a_description_beside_a_query_is_told_by_its_header():
    found = plan("\\dt\nselect id, name from customers")
    assert found.under(["Schema", "Name", "Type", "Owner"]).is_catalog
    assert found.under(["id", "name"]).results == ((Output("id", None), Output("name", "name")),)


def test_what_was_not_followed_covers_every_statement():
    assert plan("select email into @x from users; select @x as y").under(["y"]).unsure


@pytest.mark.parametrize(
    "sql",
    ["select * from users", "select u.* from users u", "table users", "copy users to stdout"],
)
def test_wildcards(sql):
    found = plan(sql)
    assert (found.wildcard, found.unsure, found.tables) == (True, False, ("users",))
    assert found.warnings
    with pytest.raises(GateError, match="wildcard_policy"):
        plan(sql, wildcard_policy="reject")


def test_an_alias_beside_a_wildcard_is_forced_by_name():
    assert plan("select *, email as x from users").results == ((Output("x", "email"),),)


@pytest.mark.parametrize(
    "sql",
    [
        "select price * quantity from orders",
        "select count(*) from users",
        "select id from users where exists (select * from orders)",
        "select * from (select id from users) t",
    ],
)
def test_other_stars_are_not_wildcards(sql):
    assert not plan(sql, wildcard_policy="reject").wildcard


def test_reject_refuses_selected_data_even_if_allowlisted():
    with pytest.raises(GateError, match=r"personal data: email \(pii.action"):
        plan("select upper(email) x from users", action="reject", column_allowlist=frozenset({"email"}))
    assert forced("select count(email) from users where phone > ''", action="reject") == "-"


def test_warn_only_warns():
    found = plan("select email x from users", action="warn")
    assert found.results == ()
    assert "(email)" in found.warnings[0]


def test_denylist_matches_inside_column_names():
    assert forced("select old_Badge_code x, id from t", column_denylist=frozenset({"badge"})) == "badge -"


def test_allowlist_frees_a_source_and_not_an_alias():
    sql = "select upper(email) x, full_name as email from users"
    assert forced(sql, column_allowlist=frozenset({"email"})) == "- name"


def test_included_files_are_followed(tmp_path):
    (tmp_path / "q.sql").write_text("select email x from users;")
    (tmp_path / "loop.sql").write_text(f"\\i {tmp_path}/loop.sql")
    for command in ("\\i", ".read", "source"):
        assert forced(f"{command} {tmp_path}/q.sql") == "email"
    assert plan(f"\\i {tmp_path}/loop.sql").unsure


def test_no_literal_reaches_a_warning_or_stderr(capfd, caplog):
    found = plan("do $$ select email where full_name = 'Zelda' $$; select email x from where 'Zelda'")
    assert found.unsure
    assert "Zelda" not in f"{found}{capfd.readouterr()}{caplog.text}"


def test_the_short_cut_for_plain_queries_gives_the_parsers_plan(monkeypatch):
    chance = random.Random(5)
    columns = ["id", "name", "email", "u.name", "o.name", "u.dob", "manager", "u", "x", "*", "u.*", "z.email"]
    shapes = ["{}"] * 4 + [
        "{} as x",
        "upper({})",
        "MAX({}) as y",
        "count({})",
        "count({}) as email",
        "md5({})",
    ]
    sources = [
        "users",
        "public.users as u",
        "users u join products o on o.id = u.id and o.a = u.b",
        "products u left join customers o on o.id=u.id inner join orders on orders.id = o.id",
        "users u natural join products o",
        "users u, products o",
        "users u join products o using (id)",
    ]
    queries = [
        f"select {', '.join(chance.choice(shapes).format(chance.choice(columns)) for _ in range(2))} "
        f"from {chance.choice(sources)} where phone > '' {chance.choice(['', 'group by 1', 'limit 1'])}"
        for _ in range(400)
    ]
    short = [sql for sql in queries if plain_columns(next(split([sql])), lambda name, parent: frozenset())]
    plans = list(map(plan, short))
    monkeypatch.setattr("gate.lineage.analysis.plain_columns", lambda statement, judge: None)
    assert len(short) > 60
    assert dict(zip(short, plans, strict=True)) == {sql: plan(sql) for sql in short}


def test_harmless_or_plain_sql_does_not_import_the_parser():
    code = """
import sys
from gate.config.model import Pii
from gate.lineage.analysis import analyse
sql = "select p.name, count(*), sum(a * b) from products p join stock s on s.id = p.id group by 1"
analyse(["select lower(u.email) as x, * from a.users u join t on t.id = u.id where phone > '';"], Pii())
print(analyse([sql], Pii()).tables, "sqlglot" in sys.modules)
"""
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert output == "('products', 'stock') False\n"


ITEMS = ["id", "Email", "name", "u.phone", "*", "u.*", "u", "email as x", "x", "id as y", "p.email", "dob d"]
TAILS = ["", "where email > ''", "order by 1 limit 2", "where true union select * from staff", ", products"]


@given(
    st.lists(st.sampled_from(ITEMS), min_size=1, max_size=3),
    st.sampled_from(["customers u", "shop.Products AS u", "u"]),
    st.sampled_from(TAILS),
)
def test_the_short_cut_agrees_with_the_parser(items, table, tail):
    sql = f"select {', '.join(items)} from {table} {tail}"
    assert plan(sql) == plan(f"({sql})")


PIECES = """select from where with as union join lateral values returning insert into update set delete
    copy to create table users u email x * , , . ( ( ) ) ; ' " ` $$ \\g \\i :v -> [ ] 1 -- /* */ f(
    count( over"""


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    st.sampled_from(["", "select", "select email from"]),
    st.lists(st.sampled_from(PIECES.split()), max_size=12),
)
def test_any_text_gets_a_plan(start, pieces):
    assert isinstance(plan(" ".join([start, *pieces])), Plan)
