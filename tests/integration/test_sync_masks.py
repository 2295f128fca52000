"""The masks that need the source's help, through first loads, later rounds and repairs."""

import textwrap

import pytest

from gate.errors import ConfigError
from gate.mask.key import Key
from gate.mask.policy import Policy
from gate_bus.sync.producer.source import open_source
from tests.rig import rows


def set_up(rig, schema, data, policy):
    return rig.set_up(schema, data, textwrap.dedent(policy))


def is_settled(rig):
    """Nothing is left to send, the checksums agree, and a fresh target gets the same rows."""
    assert not any(moved.reloaded or moved.deleted for moved in rig.sync(repair=True).values())
    tables = rows(rig.target, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    query = (
        " UNION ALL ".join(f'SELECT t::text COLLATE "C" FROM {name} t' for (name,) in tables) + " ORDER BY 1"
    )
    before = rows(rig.target, query)
    rows(rig.target, "UPDATE gate.cursors SET cursor = ''")
    assert all(moved.reloaded for moved in rig.sync().values())
    return rows(rig.target, query) == before


def problems(rig):
    with pytest.raises(ConfigError) as refusal:
        source = rig.url(rig.producer, rig.source)
        with open_source(source, Policy.load(str(rig.policy)), Key(rig.key), try_masks=True):
            pass
    return [problem.removeprefix(f"{rig.policy}:") for problem in refusal.value.problems]


@pytest.mark.parametrize(
    ("locale", "parents", "spellings"),
    [
        ("und-u-ks-level2", ["ann@corp.test", "ánn@corp.test"], ["Ann@Corp.test", "A\u0301NN@corp.test"]),
        ("und-u-ks-level1", ["José", "Strasse"], ["jose", "STRAßE"]),
        ("sv-u-ks-level1", ["Åke", "Ake"], ["åke", "áke"]),
        ("und-u-ka-shifted", ["o'neil", "O'Neil"], ["o neil", "O-Neil"]),
        ("und-u-kn-true", ["agent7", "agent70"], ["agent007", "agent070"]),
    ],
)
def test_values_that_a_collation_takes_as_equal_still_join(rig, locale, parents, spellings):
    rig.needs_icu()
    set_up(
        rig,
        f"""CREATE COLLATION loose (provider = icu, locale = '{locale}', deterministic = false);
        CREATE TABLE users (login text COLLATE loose PRIMARY KEY, n int);
        CREATE TABLE profiles (login text COLLATE loose PRIMARY KEY REFERENCES users);
        CREATE TABLE orders (n int PRIMARY KEY, login text COLLATE loose REFERENCES profiles)""",
        "",
        """
        tables:
          users: {login: token, n: keep}
          profiles: {login: token}
          orders: {n: keep, login: token}""",
    )
    for number, (parent, spelling) in enumerate(zip(parents, spellings, strict=True)):
        rows(rig.source, "INSERT INTO users VALUES (%s, %s)", [parent, number])
        rows(rig.source, "INSERT INTO profiles VALUES (%s)", [spelling])
        rows(rig.source, "INSERT INTO orders VALUES (%s, %s)", [number, parent])
    joined = "SELECT u.n, o.n FROM users u JOIN profiles USING (login) JOIN orders o USING (login) ORDER BY 1"
    rig.sync()
    assert rig.both(joined) == ([(0, 0), (1, 1)],) * 2
    rows(rig.source, "UPDATE users SET login = %s WHERE n = 0", [spellings[0]])  # no child's row changes
    rig.sync()
    assert rig.both(joined) == ([(0, 0), (1, 1)],) * 2
    assert is_settled(rig)


STAFF = """
CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE, name text, pin int UNIQUE, hash text, staff bool);
CREATE TABLE admins (id int PRIMARY KEY);
CREATE TABLE posts (id int PRIMARY KEY, author text REFERENCES users (email), note text, pinned bool)"""
STAFF_DATA = """
INSERT INTO users SELECT n, 'u' || n || '@corp.test', 'Name' || n, n + 9, '$2b$04$real' || n, nullif(n % 3, 2) = 0
FROM generate_series(1, 90) n;
INSERT INTO posts SELECT n, 'u' || n || '@corp.test', 'Note' || n, n % 2 = 0 FROM generate_series(1, 90) n"""
STAFF_POLICY = """
unless:
  users: staff OR id IN (SELECT id FROM admins) -- 100% {sure}
  posts: pinned
tables:
  admins: {id: keep}
  users:
    id: keep
    email: token
    name: {mask: redact, unless: "name LIKE '%88'"}
    pin: fpe
    hash: {mask: password, value: staging}
    staff: keep
  posts: {id: keep, author: token, note: redact, pinned: keep}"""


def same_rows(rig, table, column):
    source, target = rig.both(f"SELECT id, {column} FROM {table}")
    return {id_ for id_, _ in set(source) & set(target)}


def test_unless_keeps_rows_and_their_foreign_keys_hold(rig):
    set_up(rig, STAFF, STAFF_DATA, STAFF_POLICY).sync()
    staff = set(range(3, 91, 3))
    assert same_rows(rig, "users", "email") == same_rows(rig, "posts", "author") == staff
    assert same_rows(rig, "users", "pin") == staff
    assert same_rows(rig, "users", "name") == staff | {88}
    assert same_rows(rig, "posts", "note") == set(range(2, 91, 2))
    assert rows(rig.target, "SELECT count(DISTINCT hash) FROM users") == [(1,)] and "$real" not in rig.wire()
    assert "u2@corp" not in rig.wire()

    rows(rig.source, "UPDATE users SET staff = id = 1 WHERE id IN (1, 3)")
    rig.sync()
    staff = staff - {3} | {1}
    assert same_rows(rig, "users", "email") == same_rows(rig, "posts", "author") == staff
    assert is_settled(rig)


def test_unless_follows_what_no_row_of_its_table_shows(rig):
    policy = STAFF_POLICY.replace("token", "keep").replace("fpe", "keep")
    set_up(rig, STAFF, f"{STAFF_DATA}; INSERT INTO admins VALUES (2)", policy).sync()
    assert 2 in same_rows(rig, "users", "name")
    rows(rig.source, "UPDATE admins SET id = 4")
    rig.sync()
    assert same_rows(rig, "users", "name") & {2, 4} == {4}
    rows(rig.source, "INSERT INTO users VALUES (99, 'new@corp.test', 'New', 5, '', true)")
    assert not rig.sync()["users"].reloaded and 99 in same_rows(rig, "users", "name")


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("staf", "names a column that does not exist"),
        ("name", "is not true or false"),
        ("staff) OR (true", "is not valid SQL"),
        ("staff 'Name1' 'Name1'", "is not valid SQL"),
        ("true; COMMIT; DELETE FROM admins", "is not valid SQL"),
        ("name::int > 0", "meets a value that it cannot work with"),
        ("name::regclass IS NULL", "names a table that does not exist"),
        ("nextval('tickets') > 0", "calls a function that writes"),
    ],
)
def test_a_bad_condition_is_reported_with_its_line_and_no_cell(rig, condition, reason):
    policy = STAFF_POLICY.replace("staff OR id IN (SELECT id FROM admins)", condition)
    set_up(rig, f"{STAFF}; CREATE SEQUENCE tickets; GRANT ALL ON tickets TO PUBLIC", STAFF_DATA, policy)
    [problem] = problems(rig)
    assert problem.startswith("3: 'unless' ") and reason in problem and "name1" not in problem.lower()
    with pytest.raises(Exception, match=":3: 'unless' "):
        rig.sync()
    assert "name1" not in rig.wire().lower()


def test_misplaced_conditions_and_routes_are_refused(rig):
    policy = """\
    unless: {user: staff}
    tables:
      admins: {id: keep, unless: id > 1}
      users: {id: keep, email: token, name: {mask: scrub, like: post}, pin: keep, hash: keep, staff: keep}
      posts:
        id: keep
        author: {mask: token, unless: pinned}
        note: {mask: shift, by: author.ids}
        pinned: keep"""
    found = "\n".join(problems(set_up(rig, STAFF, "", policy)))
    for expected in (
        "1: 'unless' names user, which is no synced table. Did you mean 'users'?",
        "3: admins.unless is no column. Put 'admins: CONDITION' under",
        "4: users.name is like post, which is no synced table. Did you mean 'posts'?",
        "7: posts.author refers to users.email, and stays exactly where that does.",
        "8: posts.note has 'by: author.ids', but users has no 'ids'. Did you mean 'id'?",
    ):
        assert expected in found


def test_a_shift_keeps_intervals_across_tables_as_rows_change_hands(rig):
    set_up(
        rig,
        """CREATE TABLE people (id int PRIMARY KEY, born date);
        CREATE TABLE visits (id int PRIMARY KEY, person bigint REFERENCES people, day date, UNIQUE (person, day));
        CREATE TABLE doses (visit int REFERENCES visits, given timestamptz, mg numeric(3, 1), PRIMARY KEY (visit, given))""",
        """INSERT INTO people SELECT n, date '1980-01-01' + n FROM generate_series(1, 20) n;
        INSERT INTO visits SELECT n, n % 20 + 1, date '2020-01-01' + n FROM generate_series(1, 60) n;
        INSERT INTO doses SELECT n, '2020-06-01 08:00Z', 99.9 FROM generate_series(1, 60) n""",
        """
        tables:
          people: {id: fpe, born: {mask: shift, by: id}}
          visits: {id: keep, person: fpe, day: {mask: shift, by: person}}
          doses: {visit: keep, given: {mask: shift, by: visit.person}, mg: {mask: noise, percent: 20, by: visit}}""",
    )
    intervals = """SELECT v.id, day - born, given - day::timestamptz
        FROM people p JOIN visits v ON person = p.id JOIN doses ON visit = v.id ORDER BY 1"""
    rig.sync()
    source, target = rig.both(intervals)
    assert source == target and len(source) == 60
    assert (
        not same_rows(rig, "visits", "day") and rows(rig.target, "SELECT mg FROM doses WHERE mg = 99.9") == []
    )
    rows(rig.source, "UPDATE visits SET person = 7 WHERE id = 1; DELETE FROM doses WHERE visit = 2")
    assert rig.moved() == {"visits": 1, "doses": 1}
    source, target = rig.both(intervals)
    assert source == target and is_settled(rig)


def test_templates_and_search_vectors_are_made_of_masked_text(rig):
    set_up(
        rig,
        """CREATE TABLE staff (handle text PRIMARY KEY, id int, last text, bio text, tags jsonb, words tsvector)""",
        r"""INSERT INTO staff SELECT 'quuxley' || n, n, 'Quuxley', E'Quuxley runs\tshops \\ here', '{"a": "cats"}',
            CASE WHEN n > 1 THEN to_tsvector('Quuxley') END FROM generate_series(1, 5) n""",
        """
        page_rows: 2
        tables:
          staff:
            words: {mask: tsvector, from: {last: A, bio: B, tags: D, handle: D}, config: english}
            handle: {mask: template, value: "{last|slug}-{handle}"}
            id: keep
            last: {mask: fake, kind: last_name}
            bio: scrub
            tags: json""",
    )
    wrong = """SELECT id FROM staff WHERE handle NOT LIKE lower(last) || '-tok_%' OR words IS DISTINCT FROM
        setweight(to_tsvector('english', last), 'A') || setweight(to_tsvector('english', bio), 'B')
        || to_tsvector('english', tags) || to_tsvector('english', handle)"""
    rig.sync()
    assert rows(rig.target, wrong) == [(1,)] == rows(rig.target, "SELECT id FROM staff WHERE words IS NULL")
    rows(
        rig.source,
        "UPDATE staff SET last = 'Zinnia', bio = 'Zinnia sails' WHERE id = 2; DELETE FROM staff WHERE id = 3",
    )
    assert rig.sync()["staff"] == (1, 2, False)  # a changed key is a delete too
    assert rows(rig.target, "SELECT id FROM staff WHERE words @@ to_tsquery('english', 'sailing')") == [(2,)]
    assert "quux" not in rig.wire().lower() and "zinnia" not in rig.wire().lower()
    rows(rig.target, "UPDATE staff SET words = 'tampered' WHERE id = 4")
    rig.sync(repair=True)
    assert rows(rig.target, wrong) == [(1,)] and is_settled(rig)
    rig.policy.write_text(rig.policy.read_text().replace("english", "klingon"))
    assert problems(rig) == [
        "5: staff.words has the config 'klingon', which the source lacks. \\dF in psql lists them."
    ]


def test_pgcrypto_verifies_the_staging_password(rig):
    set_up(
        rig,
        "CREATE EXTENSION pgcrypto; CREATE TABLE users (id int PRIMARY KEY, hash varchar(60))",
        "INSERT INTO users SELECT n, crypt('real' || n, gen_salt('bf', 4 + n % 2)) FROM generate_series(1, 6) n",
        "tables: {users: {id: keep, hash: {mask: password, value: staging}}}",
    ).sync()
    assert rig.both("SELECT count(*) FROM users WHERE hash = crypt('staging', hash)") == ([(0,)], [(6,)])
    assert is_settled(rig)
