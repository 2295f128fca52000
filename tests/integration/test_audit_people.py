"""One real person is found in any spelling, and innocent text is left alone."""

import hashlib
import json
from uuid import UUID

import pytest

from gate.mask import mask
from gate.mask.policy import Policy
from gate.yaml_file import YamlFile
from gate_bus.messages import MaskedPage
from gate_bus.verify import verify_bodies
from tests.rig import KEY

[FAKE_GIVEN], [FAKE_SURNAME] = (
    mask(["x"], "fake", kind=f"{part}_name", key=KEY) for part in ("first", "last")
)
SOURCE = f"""
CREATE TABLE users (id serial PRIMARY KEY, first_name text, last_name text, email text, login text, street text);
INSERT INTO users (first_name, last_name, email, login, street) VALUES
    ('Tomasz', 'Wiśniewski', 'T.W@corp.test', 'twisniewski', '12 Juniper Hollow'),
    ('Seán', 'O''Brien', NULL, 'coffee', 'Flat 3, 518 Hayden Drive, Leeds'),
    ('Mary Jane', 'Müller', NULL, 'admin', 'Theodor-Heuss-Straße 34'),
    ('Credit', 'Card', NULL, 'first_name', 'Not provided'), ('First Name', 'Last Name', 'Email', 'notes', 'Street Address'),
    ('Test', 'User', NULL, NULL, ''), ('Mark', 'Page', NULL, NULL, NULL), ('Steve', 'Murray', NULL, NULL, NULL),
    ('Chris', 'Tian', NULL, NULL, NULL), ('Дмитрий', 'Волков', NULL, NULL, NULL), ('小明', '欧阳', NULL, NULL, NULL),
    ('Jordan', 'West', NULL, 'robert01', '佛山街M座'), ('Febe', NULL, NULL, 'brownscott', NULL),
    ('{FAKE_GIVEN}', '{FAKE_SURNAME}', NULL, NULL, NULL);
CREATE TABLE patients (full_name text, street text, chart jsonb, account_number text);
INSERT INTO patients VALUES ('Dr. Priya K. Raghunathan', '8487 Smith Villages Suite 247',
    '{{"kin": [{{"given_name": "Oluwaseun", "family_name": "Adeyemi"}}]}}', '771234560');
CREATE TABLE forms (data text);
INSERT INTO forms VALUES ('{{"your_name": "Valerie Austin", "email": "v@corp.test", "where": "76742 Justin Mountain"}}'),
    ('{{"field": "full_name", "old": "Marguerite Fontaine"}}');
CREATE TABLE revisions (object_id text, object_str text);
INSERT INTO revisions VALUES ('evt_20240117', 'Our Returns Policy'), ('1', 'Kubernetes migration 2024'), ('2', 'Amanda Reyes');
CREATE TABLE notes (id int PRIMARY KEY, body text, kept text, data jsonb, words tsvector)"""
POLICY = """tables:
  users: {id: keep, first_name: {mask: fake, kind: first_name}, last_name: {mask: fake, kind: last_name},
          email: token, login: token, street: redact}
  patients: skip
  forms: {data: json}
  revisions: {object_id: redact, object_str: redact}
  notes: {id: keep, body: scrub, kept: keep, data: json, words: keep}"""
FAMILIES = {"body": "text", "kept": "text", "data": "json", "words": "tsvector"}

NAMES = [
    *("hand it to Tomasz Wiśniewski", "TOMASZ WISNIEWSKI", "Wisniewski, Tomasz", "tomaszwisniewski"),
    *(
        "CV_TomaszWisniewski.pdf",
        "CVTomaszWisniewski2.pdf",
        "cvtomaszwisniewski.pdf",
        "/u/wisniewski-tomasz/7",
    ),
    *("wisniewskitomasz", "Tomasz J. Wisniewski", "Tomasz Jan Wisniewski", "?q=Tomasz%20Wi%C5%9Bniewski"),
    *("<style>" + "p{color:#000}" * 400 + "</style><p>Tomasz&nbsp;Wi&#347;niewski</p>", "Tomasz+Wisniewski"),
    *('<td class="a b">Tomasz</td> <td class="c">Wisniewski</td>', '<img alt="Tomasz Wisniewski">'),
    *(
        r"Tomasz\\nWi\\u015bniewski",
        r"CORP\\tomasz.wisniewski",
        "Tomasz Wis\u0301niewski",
        "Tomasz\u200bWisniewski",
    ),
    *("Sean O&#x27;Brien", "sean-obrien", "O’Brien Seán", "mary-jane-mueller", "Mary Muller", "Mark Page"),
    *(
        "mark-page.png",
        "ДМИТРИЙ ВОЛКОВ",
        "请联系欧阳小明先生",
        "remind Priya Raghunathan",
        "Raghunathan, Priya K.",
    ),
    *("Oluwaseun Adeyemi rang", "Thanks, Valerie Austin", "marguerite_fontaine", "Reyes Amanda"),
    *(r"---\nfirst_name: Mark\nlast_name: Page\n", "?user[last_name]=Murray&user[first_name]=Steve"),
    *("{'firstName': 'Steve', 'lastName': 'Murray'}", r"First name: Steve\nLast name: Murray"),
    'a:2:{s:5:"fname";s:5:"Steve";s:5:"lname";s:6:"Murray";}',
    *(r"Tomasz Wi=C5=9Bnie=\r\nwski", r"b'Tomasz Wi\\xc5\\x9bniewski'"),
]
STREETS = [
    *(
        "12 JUNIPER HOLLOW",
        "Juniper Hollow 12",
        "12-juniper-hollow",
        "518 Hayden Dr.",
        "34 Theodor Heuss Strasse",
    ),
    *("to 8487 Smith Villages, thanks", "76742 Justin Mountain", "请送到佛山街M座"),
]
LEAKS = [
    *(("body", text, "full name") for text in NAMES),
    *(("body", text, "address") for text in STREETS),
    *(("body", text, "username") for text in ("by @twisniewski", "/home/twisniewski/", "cc robert01")),
    ("body", str(UUID(hashlib.md5(b"t.w@corp.test").hexdigest())), "md5 of an email"),
    ("body", "Dear Mr. Wisniewski,", "name"),
    ("body", "account 771 234 560", "bank_account"),
    *(
        (
            "body",
            f"https://avatars.example/{hashlib.new(name, b't.w@corp.test').hexdigest()}?s=80",
            f"{name} of an email",
        )
        for name in ("md5", "sha1", "sha256", "sha512")
    ),
    ("kept", f"{FAKE_GIVEN} {FAKE_SURNAME}", "full name"),
    ("data", '{"Tomasz Wisniewski": 1}', "full name"),
    ("data", '{"a": [7, "Tomasz", "Wisniewski", "x"]}', "full name"),
    ("data", '{"last_name": "Wisniewski", "is_active": "no", "first_name": "Tomasz"}', "full name"),
    ("data", '{"a": "Tomasz Wisniewski", "a": "twice"}', "full name"),
    ("data", json.dumps({"a": json.dumps({"b": "Tomasz Wisniewski"})}).replace("\\", "\\\\"), "full name"),
    ("words", "'austin':3 'cv':1 'valeri':2", "full name"),
]
INNOCENT = [
    *(
        "Credit Card",
        "credit_card",
        "creditcard",
        "first_name",
        "Last Name",
        "Street Address",
        "Not provided",
    ),
    *("Test User", "testuser", "admin", "notes", "coffee", "a christian name", "Dave Murray; Steve Harris"),
    *("Our Returns Policy", "/blog/kubernetes-migration-2024/", "evt_20240117", "mark page 12 as read"),
    *(
        "13 Juniper Hollow",
        "Tomasz Nowak",
        "ab771234560cdef0123456789abcdef01",
        hashlib.md5(b"x").hexdigest(),
    ),
    *(f"ask {FAKE_GIVEN} {FAKE_SURNAME}", f"CV_{FAKE_GIVEN}{FAKE_SURNAME}.pdf", "Suite 247", "Flat 3"),
    *("www.brown-scott.example", "first_name: Steve, last_name: Page", "size=20&id=c5"),
]


def page(column, *cells):
    rows = [f"{number}\t{cell}" for number, cell in enumerate(cells)]
    families = ["integer", FAMILIES[column]]
    return MaskedPage(entity="notes", columns=["id", column], families=families, key=["id"], rows=rows)


@pytest.fixture
def audit(database):
    source, policy = database(SOURCE), Policy.parse(YamlFile("policy.yaml", POLICY.encode()))

    def run(bodies):
        texts = [body if isinstance(body, str) else body.model_dump_json() for body in bodies]
        return verify_bodies(lambda: texts, source=source, policy=policy)

    return run


def test_each_spelling_is_found(audit):
    report = audit([page(column, "fine", text, "\\N") for column, text, _ in LEAKS])
    found = {(f.message, f.place, f.type) for f in report.findings if f.check == "source value"}
    missed = [leak for n, leak in enumerate(LEAKS, 1) if (n, f"notes.{leak[0]}", leak[2]) not in found]
    assert not missed
    assert report.json_paths == {"notes.data": ["a", "a.b"]}
    assert not any(word in repr(report).lower() for word in ("tomasz", "wisniewski", "juniper", "priya"))


def test_innocent_text_is_no_leak(audit):
    report = audit([page("body", text) for text in INNOCENT])
    assert [INNOCENT[finding.message - 1] for finding in report.findings] == []


def test_what_may_be_chance_is_told_but_is_no_leak(audit):
    report = audit(
        [page("body", "ask Raghunathan", "near Juniper Hollow", "ask Murray", "1e583c3c-febe-449b")]
    )
    assert report.clean
    assert [(doubt.type, doubt.count) for doubt in report.doubts] == [("address", 1), ("name", 1)]


def test_one_person_among_many_cells(audit):
    pages = [page("body", *(f"leave parcel {n} at door {p}" for n in range(5000))) for p in range(20)]
    pages[13].rows[4321] += " for wisniewski_tomasz"
    assert [(f.message, f.type, f.count) for f in audit(pages).findings] == [(14, "full name", 1)]


def test_new_kinds_and_fields_are_searched_as_text(audit):
    definition = "CREATE TABLE public.users (first_name text, page int); GRANT SELECT ON notes TO admin; {}"
    report = audit(
        [
            json.dumps({"kind": "future", "sql": definition.format("")}),
            json.dumps({"kind": "future", "sql": definition.format("CHECK (who <> 'Tomasz Wisniewski')")}),
            json.dumps(page("body", "fine").model_dump() | {"later": {"on": ["12 Juniper Hollow"]}}),
            json.dumps({"kind": "close", "why": "twisniewski left"}),
        ]
    )
    assert [(f.message, f.place) for f in report.findings] == [
        (2, "body.sql"),
        (3, "body.later"),
        (4, "body.why"),
    ]
    assert report.rows == 1


def test_an_imported_header_row_does_not_make_gates_own_messages_a_leak(rig):
    rig.set_up(
        "CREATE TABLE contacts (id int PRIMARY KEY, first_name text, last_name text, address_line_1 text, username text)",
        """INSERT INTO contacts VALUES (0, 'First Name', 'Last Name', 'Address Line 1', 'username'),
        (1, 'Priya', 'Raghunathan', '1 Juniper Hollow', 'contacts')""",
    )
    rig.sync()
    rig.sync()
    report = rig.audit()
    assert report.clean and not report.doubts


def test_short_numbers_that_meet_by_chance_are_no_leak(database):
    source = database(
        """CREATE TABLE accounts AS SELECT (1000000 + n * 173)::text AS account_number FROM generate_series(1, 50000) n;
        CREATE TABLE notes (id int, body text)"""
    )
    text = b"tables: {accounts: {account_number: token}, notes: {id: keep, body: scrub}}"

    def audit(numbers):
        body = page("body", *(f"order {number}" for number in numbers)).model_dump_json()
        return verify_bodies(lambda: [body], source=source, policy=Policy.parse(YamlFile("p", text)))

    by_chance = audit(range(2_000_000, 2_005_000))
    assert by_chance.clean and by_chance.doubts
    assert not audit([*range(2_000_000, 2_000_100), *range(1_000_173, 1_010_000, 173)]).clean


@pytest.mark.parametrize(
    ("column", "innocent", "planted"),
    [
        ("city", ["West Jordan", "Lynnwood", "Leeds"], "Valerie Austin"),
        ("setting", ["integrations:daily"], "Amanda Reyes"),
        ("reference", ["ORD-1000123"], "from 10.0.0.123"),
        ("barcode", [str(4006381333900 + n) for n in range(40)], "card 4111111111111111"),
        ("barcode", [str(4111111111111100 + n) for n in range(40)], "5555555555554444"),
    ],
)
def test_a_kept_column_meets_real_values_by_chance_and_still_hides_none(database, column, innocent, planted):
    source = database(
        f"""CREATE TABLE users (full_name text, login text, ip inet, card_number text);
        INSERT INTO users VALUES ('Jordan West', 'lynnwood', '10.0.0.123', '5555555555554444'),
            ('Valerie Austin', NULL, NULL, NULL);
        CREATE TABLE bookings (gps text); INSERT INTO bookings VALUES ('integrations:daily'), ('Amanda Reyes');
        CREATE TABLE shops ({column} text)"""
    )
    policy = Policy.parse(
        YamlFile("p", f"tables: {{users: skip, bookings: skip, shops: {{{column}: keep}}}}".encode())
    )

    def audit(rows):
        body = MaskedPage(entity="shops", columns=[column], families=["text"], key=[], rows=rows)
        return verify_bodies(lambda: [body.model_dump_json()], source=source, policy=policy)

    assert audit(innocent).findings == []
    assert not audit([*innocent, planted]).clean


def test_the_schemas_words_are_nobody_and_a_table_called_after_somebody_is_not_named(database):
    source = database(
        """CREATE TABLE users (full_name text, username text, is_default_street bool, max_price int);
        INSERT INTO users VALUES ('Max Price', 'btree', true, 1), ('Priya Raghunathan', NULL, false, 2);
        CREATE TABLE export_for_priya_raghunathan (line text)"""
    )
    text = b"""tables:
      users: {full_name: token, username: token, is_default_street: keep, max_price: keep}
      export_for_priya_raghunathan: skip"""
    columns = ["max_price", "max_price_cents"]
    bodies = [
        MaskedPage(entity="users", columns=columns, families=["integer"] * 2, key=[], rows=["1\t2"]).body(),
        json.dumps({"sql": "CREATE INDEX ON users USING btree (max_price)"}),
    ]
    report = verify_bodies(lambda: bodies, source=source, policy=Policy.parse(YamlFile("p", text)))
    assert report.findings == [] and not report.kept and "priya" not in repr(report)
    places = [column.place for column in report.columns]
    assert (places[0], places[-1]) == ("(a name that is withheld)", "users.max_price")
