"""No person whom the source holds crosses in scrubbed text, through any door and in any round."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.errors import GateError, JobError
from gate.mask.key import Key
from gate.mask.policy import Policy
from gate_bus.messages import Query
from gate_bus.sync.producer import census, query
from gate_bus.sync.producer.service import Producer
from tests.integration.test_agent_tools import Agent
from tests.rig import KEY, rows

SCHEMA = """
CREATE TABLE users (id int PRIMARY KEY, first_name text, last_name text, email text UNIQUE);
CREATE TABLE notes (id int PRIMARY KEY, body text)"""
USERS = """
INSERT INTO users
SELECT g, (ARRAY['Priya', 'Tomasz', 'Oluwaseun', 'Marguerite', 'Dmitri'])[1 + g % 5],
    (ARRAY['Raghunathan', 'Wisniewski', 'Adeyemi', 'Fontaine', 'Volkov', 'Okafor', 'Lindqvist'])[1 + g % 7],
    'u' || g || '@gmail.com'
FROM generate_series(1, 35) g"""
POLICY = """
version: 1
tables:
  users:
    id: keep
    first_name: {mask: fake, kind: first_name}
    last_name: {mask: fake, kind: last_name}
    email: token
  notes: {id: keep, body: scrub}
"""
# In lower case and in a path, where only the roster can know a name.
NOTE = "'/files/' || lower(first_name || '-' || last_name) || '.pdf'"
NOTES = f"INSERT INTO notes SELECT id, {NOTE} FROM users"
AGREEING = f"SELECT count(*) FROM notes JOIN users USING (id) WHERE body = {NOTE}"


def producer(rig, key=KEY):
    return Producer(rig.url(rig.producer, rig.source), lambda: Policy.load(str(rig.policy)), Key(key))


def notes(source):
    return [row.split("\t")[1] for row in query.answer(source, Query(entity="notes")).rows]


def asked(service):
    with service.source() as source:
        return notes(source)


def crossed(rig, *words):
    wire = rig.wire().lower()
    return [word for word in words if word.lower() in wire]


def test_every_spelling_agrees_with_the_masked_row(rig):
    spellings = {
        "note": "'hand it to ' || first_name || ' ' || last_name || ' at door ' || id",
        "slug": "lower(first_name || last_name)",
        "cv_file": "'CV_' || first_name || last_name || '.pdf'",
        "gravatar": "md5(email)",
        "audience": "encode(sha256(email::bytea), 'hex')",
        "listing": "upper(last_name) || ', ' || first_name",
        "html": "'<style>' || repeat('td { color: red } ', 300) || '</style><b>' || first_name "
        "|| '</b>&nbsp;' || last_name",
        "owner_ref": "email",
    }
    document = "jsonb_build_object(lower(first_name || '_' || last_name), ARRAY['for ' || first_name])"
    rig.set_up(
        f"{SCHEMA}; CREATE TABLE copies (id int PRIMARY KEY, {' text, '.join(spellings)} text, data jsonb)",
        f"{USERS}; INSERT INTO copies SELECT id, {', '.join(spellings.values())}, {document} FROM users",
        POLICY + f"  copies: {{id: keep, {': scrub, '.join(spellings)}: scrub, data: json}}\n",
    )
    rig.sync()
    for name, spelling in {**spellings, "data": document}.items():
        agreeing = f"SELECT count(*) FROM copies JOIN users USING (id) WHERE {name} = {spelling}"
        assert rows(rig.target, agreeing) == [(35,)], rows(
            rig.target, f"SELECT right({name}::text, 80) FROM copies"
        )[0]
    assert not crossed(rig, "Priya", "Tomasz", "Wisniewski", "Okafor", "gmail")
    assert rig.audit().clean


def test_people_come_from_documents_and_from_skipped_tables(rig):
    rig.set_up(
        """CREATE TABLE patients (id int PRIMARY KEY, full_name text, street text, kin jsonb, aliases text[]);
        CREATE TABLE closed (full_name text);
        CREATE TABLE forms (id int PRIMARY KEY, data jsonb, raw text);
        CREATE TABLE notes (id int PRIMARY KEY, body text)""",
        """INSERT INTO patients VALUES (1, 'Priya Raghunathan', '12 Juniper Hollow', '{"surname": "Achebe"}');
        INSERT INTO forms VALUES
            (1, '{"your_name": "Valerie Austin", "q7": "76742 Justin Mountain"}', '{"username": "vaustin7"}');
        INSERT INTO notes VALUES (1, 'priya-raghunathan juniper-hollow-12 achebe.png'),
            (2, 'valerie_austin 76742-justin-mountain /home/vaustin7')""",
        """tables:
          patients: skip
          closed: skip
          forms: {id: keep, data: {mask: json, paths: {q7: {mask: fake, kind: street}}}, raw: scrub}
          notes: {id: keep, body: scrub}""",
    )
    rows(rig.source, f"REVOKE SELECT ON closed FROM {rig.producer}")
    rig.sync()
    assert not crossed(rig, "priya", "raghunathan", "juniper-hollow", "achebe", "valerie", "austin", "justin")
    street = (
        "SELECT strpos(body, lower(replace(data->>'q7', ' ', '-'))) > 0 FROM notes, forms WHERE notes.id = 2"
    )
    assert rows(rig.target, street) == [(True,)]


def test_a_person_in_a_document_agrees_with_their_column(rig):
    document = "jsonb_build_object('full_name', first_name || ' ' || last_name, 'cc', lower(last_name))"
    rig.set_up(
        f"{SCHEMA}; CREATE TABLE forms (id int PRIMARY KEY, data jsonb)",
        f"{USERS}; INSERT INTO forms SELECT id, {document} FROM users",
        POLICY + "  forms: {id: keep, data: json}\n",
    )
    rig.sync()
    assert rows(rig.target, f"SELECT count(*) FROM forms JOIN users USING (id) WHERE data = {document}") == [
        (35,)
    ]


def test_people_come_from_a_table_of_keys_and_values(rig):
    rig.set_up(
        f"{SCHEMA}; CREATE TABLE meta (name text PRIMARY KEY, value text)",
        "INSERT INTO meta VALUES ('billing_last_name', 'Zorvath');"
        "INSERT INTO notes VALUES (1, 'zorvath.png')",
        POLICY + "  meta: {name: keep, value: {mask: scrub, label: name}}\n",
    )
    rig.sync()
    assert rows(rig.target, "SELECT body = lower(value) || '.png' FROM notes, meta") == [(True,)]
    assert not crossed(rig, "zorvath")


def test_an_email_under_a_template_still_joins(rig):
    template = "{mask: template, value: '{last_name|lower}{id}@example.com'}"
    rig.set_up(
        SCHEMA,
        f"{USERS}; INSERT INTO notes SELECT id, email || ' ' || md5(email) FROM users",
        POLICY.replace("token", template),
    )
    rig.sync()
    agreeing = "SELECT count(*) FROM notes JOIN users ON body = email || ' ' || md5(email)"
    assert rows(rig.target, agreeing) == [(35,)]


def test_those_whom_the_policy_spares_stay_until_it_no_longer_does(rig):
    rig.set_up(
        f"{SCHEMA}; CREATE TABLE staff (id int)",
        f"INSERT INTO users VALUES (1, 'Quenby', 'Zorvath'); INSERT INTO staff VALUES (1); {NOTES}",
        POLICY + "  staff: {id: keep}\nunless: {users: id IN (SELECT id FROM staff)}\n",
    )
    service = producer(rig)
    assert asked(service) == ["/files/quenby-zorvath.pdf"]
    rows(rig.source, "DELETE FROM staff")
    assert "zorvath" not in asked(service)[0]


def test_a_login_that_is_one_of_postgres_own_words_stops_no_schema(rig):
    rig.set_up(
        "CREATE TABLE users (login text PRIMARY KEY, bio jsonb); CREATE INDEX ON users (login)",
        "INSERT INTO users VALUES ('pkey'), ('btree'), ('jsonb'), ('sgould')",
        "schema: true\ntables: {users: {login: token, bio: json}}",
        "SELECT",
    )
    rig.sync()
    assert rig.audit().clean
    rig.migrate("CREATE INDEX for_sgould ON users (bio)")
    with pytest.raises(GateError, match="for_sgould holds what looks like personal data"):
        rig.sync()


@pytest.mark.parametrize("personal", ["SELECT 'max_price'::text AS x", "SELECT 1 AS tomasz_page"])
def test_a_column_that_sounds_like_a_customer_stops_no_schema(rig, personal):
    rig.set_up(
        "CREATE TABLE users (full_name text, max_price int)",
        "INSERT INTO users VALUES ('Max Price'), ('Tomasz Page')",
        "schema: true\ntables: {users: {full_name: {mask: fake, kind: full_name}, max_price: keep}}",
        "SELECT",
    )
    rig.sync()
    assert rig.audit().clean
    rig.migrate(f"CREATE VIEW v AS {personal}")
    with pytest.raises(GateError, match="view v holds what looks like personal data"):
        rig.sync()


def test_a_number_in_another_tables_note_goes_and_the_note_stays(rig):
    rig.set_up(
        "CREATE TABLE users (phone text, ssn int); CREATE TABLE notes (body text)",
        """INSERT INTO users SELECT '+1 791 364 60' || n, 224308200 + n FROM generate_series(10, 29) n;
        INSERT INTO notes SELECT 'see 79136460' || n || ' and ' || 224308200 + n
        FROM generate_series(10, 29) n""",
    )
    rig.sync()
    assert rows(rig.target, "SELECT DISTINCT body FROM notes") == [("see [PII:phone] and [PII:ssn]",)]
    assert rig.audit().clean


def test_a_junk_row_wipes_no_status(rig):
    texts = ["Credit Card", "credit-card", "Pending", "We will page you when the test user has paid."]
    junk = "(1, 'Credit', 'Card'), (2, 'Pending', 'Pending'), (3, 'Test', 'User'), (4, 'Will', 'Page')"
    rig.set_up(SCHEMA, f"INSERT INTO users VALUES {junk}", POLICY)
    rows(
        rig.source, "INSERT INTO notes SELECT n, t FROM unnest(%s::text[]) WITH ORDINALITY u (t, n)", [texts]
    )
    assert asked(producer(rig)) == texts


def test_later_rounds_read_only_what_changed_and_forget_nobody(rig, monkeypatch):
    rig.set_up(SCHEMA, f"{USERS}; {NOTES}", POLICY)
    read, copy_out = [], census.copy_out

    def counted(*arguments):
        for page in copy_out(*arguments):
            read.extend(page.splitlines())
            yield page

    monkeypatch.setattr(census, "copy_out", counted)
    with rig.serving():
        rig.consume()
        assert len(read) == 35
        rig.consume()
        assert len(read) == 35
        rows(
            rig.source,
            f"""DELETE FROM users WHERE last_name = 'Volkov';
            UPDATE users SET last_name = 'Nakagawa' WHERE last_name = 'Okafor';
            INSERT INTO users VALUES (36, 'Ngozi', 'Achebe'); {NOTES} WHERE id = 36;
            INSERT INTO notes VALUES (100, 'volkov.png okafor.png nakagawa.png')""",
        )
        rig.consume()
    assert len(read) == 35 + 5 + 1
    assert not crossed(rig, "volkov", "okafor", "nakagawa", "ngozi", "achebe")
    assert rows(rig.target, AGREEING + " AND id = 36") == [(1,)]


def test_a_first_digest_in_a_later_round_is_known(rig):
    rig.set_up(SCHEMA, USERS, POLICY)
    with rig.serving():
        rig.consume()
        rows(rig.source, "INSERT INTO notes SELECT id, md5(email) FROM users")
        rig.consume()
    assert rows(rig.target, "SELECT count(*) FROM notes JOIN users ON body = md5(email)") == [(35,)]


def test_a_note_that_crossed_before_its_person_is_mended_by_a_repair(rig):
    rig.set_up(SCHEMA, "INSERT INTO notes VALUES (1, '/files/quenby-zorvath.pdf')", POLICY)
    with rig.serving():
        rig.consume()
        rows(rig.source, "INSERT INTO users VALUES (1, 'Quenby', 'Zorvath')")
        rig.consume()
        assert rows(rig.target, "SELECT body FROM notes") == [("/files/quenby-zorvath.pdf",)]
        rig.consume(repair=True)
    assert rows(rig.target, AGREEING) == [(1,)]


def test_text_keys_stay_distinct_and_follow_a_new_person(rig):
    rig.set_up(
        f"""{SCHEMA}; CREATE TABLE pages (slug text PRIMARY KEY);
        CREATE TABLE views (id int PRIMARY KEY, slug text REFERENCES pages)""",
        f"""{USERS};
        INSERT INTO pages
        VALUES ('priya-volkov'), ('Priya-Volkov.pdf'), ('prïya-volkov'), ('quenby-zorvath'), ('faq');
        INSERT INTO views SELECT row_number() OVER (), slug FROM pages""",
        POLICY + "  pages: {slug: scrub}\n  views: {id: keep, slug: scrub}\n",
    )
    named = """SELECT count(*) FROM views JOIN pages USING (slug) WHERE EXISTS
        (SELECT FROM users WHERE slug ~* ('^' || first_name || '-' || last_name || '-[a-z]{12}(.pdf)?$'))"""
    with rig.serving():
        rig.consume()
        assert rows(rig.target, named) == [(3,)]
        rows(rig.source, "INSERT INTO users VALUES (36, 'Quenby', 'Zorvath')")
        rig.consume()
        assert rows(rig.target, named) == [(4,)]
    assert rig.moved() == {}  # a new producer makes the same keys


def test_a_policy_edit_or_a_new_key_reaches_old_notes(rig):
    rig.set_up(SCHEMA, f"{USERS}; {NOTES}", POLICY.replace("{mask: fake, kind: last_name}", "keep"))
    with rig.serving():
        rig.consume()
        assert rows(rig.target, AGREEING + " AND body ~ 'volkov'") == [(5,)]
        rig.policy.write_text(POLICY)
        rig.consume()
    assert rows(rig.target, AGREEING + " AND body !~ 'volkov'") == [(35,)]
    rig.key = "another key, of enough length"
    rig.sync()
    assert rows(rig.target, AGREEING) == [(35,)]


def test_a_policy_without_a_key(rig):
    policy = """tables:
      users: {id: keep, first_name: partial_name, last_name: partial_name, email: "null"}
      notes: {id: keep, body: scrub}"""
    rig.set_up(SCHEMA, f"{USERS}; {NOTES}", policy)
    rig.key = None
    rig.sync()
    assert rows(rig.target, AGREEING) == [(35,)]
    assert rig.moved() == {}


def test_an_older_snapshot_knows_whom_a_newer_one_has_lost(rig):
    service = producer(rig.set_up(SCHEMA, f"{USERS}; {NOTES}", POLICY))
    with service.source() as older:
        rows(rig.source, "DELETE FROM users; DELETE FROM notes")
        assert asked(service) == []
        seen = notes(older)
    assert len(seen) == 35 and "volkov" not in "".join(seen)


def test_threads_that_share_a_roster_each_know_their_own_snapshot(rig):
    service = producer(rig.set_up(SCHEMA, policy=POLICY))

    def add_and_ask(number):
        family = "Zorvath" + "abcdefgh"[number] * 2
        rows(rig.source, f"INSERT INTO users VALUES ({number}, 'Q', '{family}'); {NOTES} WHERE id = {number}")
        return asked(service)

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(add_and_ask, range(8)))
    assert all(answers) and "zorvath" not in str(answers)


def test_rows_that_arrive_without_a_new_transaction_id_are_read(rig):
    rig.set_up(
        """CREATE TABLE users (id int, first_name text, last_name text, email text) PARTITION BY RANGE (id);
        CREATE TABLE notes (id int PRIMARY KEY, body text)""",
        policy=POLICY + "  old: skip\n",
    )
    rows(rig.source, "CREATE TABLE old (LIKE users); INSERT INTO old VALUES (1, 'Quenby', 'Zorvath')")
    rows(rig.source, "INSERT INTO notes VALUES (1, 'zorvath.png')")
    service = producer(rig)
    assert asked(service) == ["zorvath.png"]  # the role cannot read that table
    rows(rig.source, "ALTER TABLE users ATTACH PARTITION old DEFAULT")
    rig.policy.write_text(POLICY)
    assert "zorvath" not in asked(service)[0]


def test_a_skipped_table_that_is_rewritten_mid_round_fails_the_round(rig):
    rig.set_up(SCHEMA, f"{USERS}; {NOTES}", "tables: {users: skip, notes: {id: keep, body: scrub}}")
    with producer(rig).source() as source:
        rows(rig.source, "ALTER TABLE users ALTER id TYPE bigint")
        with pytest.raises(JobError, match="users was rewritten"):
            notes(source)


def test_after_a_crash_everybody_is_read_again_and_nobody_forgotten(own_rig, server):
    service = producer(own_rig.set_up(SCHEMA, f"{USERS}; {NOTES}", POLICY))
    before = asked(service)
    cursors = service.keeper.latest.cursors
    rows(own_rig.source, "DELETE FROM users")
    server.stop()
    server.start()
    assert asked(service) == before
    assert service.keeper.latest.cursors["users"].history != cursors["users"].history


def test_a_subset_knows_the_people_whom_it_leaves_out(rig):
    rig.set_up(SCHEMA, f"{USERS}; {NOTES}", POLICY + "subset:\n  users: {where: id = 1}\n")
    rig.sync()
    assert rows(rig.target, "SELECT (SELECT count(*) FROM users), count(*) FROM notes") == [(1, 35)]
    assert not crossed(rig, "volkov", "okafor", "priya")


def test_nothing_is_read_for_a_policy_that_scrubs_nothing(rig):
    service = producer(rig.set_up(SCHEMA, USERS, POLICY.replace("scrub", "redact")))
    with service.source(try_masks=True) as source:
        notes(source)
    assert service.keeper.latest is None


def test_an_agents_tool_calls_share_a_roster(rig, monkeypatch):
    monkeypatch.setenv("GATE_MASK_KEY", rig.key)
    monkeypatch.delenv("GATE_MASK_KEY_FILE", raising=False)
    agent = Agent(rig.set_up(SCHEMA, f"{USERS}; {NOTES}", POLICY), "producer")
    page = agent.query_masked(entity="notes")
    assert "/files/" in str(page) and "volkov" not in str(page)
    rows(rig.source, "DELETE FROM users")
    assert agent.query_masked(entity="notes") == page
