"""A drafted policy hides the people, and leaves the application what it needs to run."""

import json
import re

import bcrypt
import pytest
import yaml

from gate.mask.policy import Policy
from gate_bus.draft.draft import draft
from gate_bus.draft.draft_text import draft_text
from tests.rig import rows

PEOPLE = """CREATE TABLE people (id int PRIMARY KEY, first_name text, last_name text)"""
SOME_PEOPLE = (
    """INSERT INTO people VALUES (1, 'Priya', 'Raghunathan'), (2, 'Mark', 'Page'), (3, 'Credit', 'Card')"""
)


@pytest.fixture
def drafted(database):
    """Gives the choices of a database's draft, by `table.column`."""

    def run(sql):
        tables = draft(database(sql), "keyed").tables
        return {f"{table}.{name}": choice for table, own in tables.items() for name, choice in own.items()}

    return run


def test_what_the_application_reads_stays_as_it_is(rig):
    harmless = {
        "payments (status text, old_status text, method text, record_type text)": "('Pending', 'Being checked', 'Credit Card', 'Page')",
        "revisions (object_id text, object_str text, content jsonb)": """('1', 'Our returns policy', '{"title": "Returns", "slug": "returns"}')""",
        "products (id text, upc text, slug text)": "('clx4k2m9a0000356mcq8r7e1f', '4111111111111111', 'our-returns-policy')",
        "settings (name text, value text)": "('theme', 'dark'), ('per_page', '25')",
        "countries (name text)": "('Sierra Leone'), ('Saint Lucia')",
        "partners (name text)": "('Main Warehouse')",
        "databasechangelog (id text, author text, filename text)": "('1', 'Ingrid Bergstrom', 'db/1.xml')",
    }
    more_products = "INSERT INTO products (upc) SELECT 1000000000000000 + n FROM generate_series(1, 9) n"
    rig.set_up(
        ";".join([PEOPLE, *(f"CREATE TABLE {table}" for table in harmless)]),
        ";".join(
            [
                SOME_PEOPLE,
                more_products,
                *(f"INSERT INTO {t.split()[0]} VALUES {v}" for t, v in harmless.items()),
            ]
        ),
    )
    rig.sync()
    for table in harmless:
        source, target = rig.both(f"SELECT t::text FROM {table.split()[0]} t ORDER BY 1")
        assert source == target
    assert "Raghunathan" not in rig.wire()


def test_a_built_in_account_keeps_its_login_and_nothing_else(rig):
    rig.set_up(
        """CREATE TABLE users ("userName" text PRIMARY KEY, email text, first_name text, last_name text, password text);
        CREATE TABLE posts (author text REFERENCES users); CREATE TABLE grants (granted text)""",
        """INSERT INTO users VALUES ('superadmin', 'superadmin', 'Super', 'Admin', 'x1y2z3w4'),
            ('AnonymousUser', NULL, NULL, NULL, NULL), ('admin', 'priya@corp.test', 'Priya', 'Raghunathan', NULL);
        INSERT INTO users SELECT 'sgould' || n, n || '@corp.test' FROM generate_series(1, 9) n;
        INSERT INTO posts SELECT "userName" FROM users; INSERT INTO grants VALUES ('Authenticated,SuperAdmin')""",
    )
    rig.sync()
    kept = rows(
        rig.target,
        """SELECT author, email = author FROM posts JOIN users ON author = "userName"
        WHERE author !~ '^tok_' ORDER BY lower(author)""",
    )
    assert kept == [("admin", False), ("AnonymousUser", None), ("superadmin", True)]
    assert rig.same("TABLE grants") and rig.audit().clean
    assert not re.search("sgould|Priya|corp.test|x1y2z3w4", rig.wire())


def test_an_address_in_a_document_keeps_what_its_columns_would(rig):
    address = {
        "streetLine1": "246 Amber Ports",
        "province": "CT",
        "countryCode": "US",
        "country": "United States",
    }
    rig.set_up(
        "CREATE TABLE orders (shipping_address text)", f"INSERT INTO orders VALUES ('{json.dumps(address)}')"
    )
    rig.sync()
    masked = json.loads(rows(rig.target, "TABLE orders")[0][0])
    assert [key for key in address if masked[key] != address[key]] == ["streetLine1"] and rig.audit().clean


@pytest.mark.parametrize(
    ("table", "mask"),
    [("authentication_method", "fpe"), ("user_identities", "fpe"), ("imports", "keep"), ("authored", "keep")],
)
def test_an_outside_id_in_a_table_of_sign_ins_is_personal(drafted, table, mask):
    choices = drafted(
        f"""CREATE TABLE {table} ("userId" int, external_id text);
        INSERT INTO {table} SELECT n, '10242646288975140261' || n FROM generate_series(1, 9) n"""
    )
    assert choices[f"{table}.external_id"].rule.mask == mask


def test_a_part_of_a_secret_is_masked_and_its_settings_are_not(drafted):
    choices = drafted(
        """CREATE TABLE t (token_last_eight text, token_salt text, token_type text, passwd_hash_algo text);
        INSERT INTO t SELECT left(md5(n::text), 8), md5(n || 'x'), 'bearer', 'pbkdf2' FROM generate_series(1, 9) n"""
    )
    assert [choice.rule.mask for choice in choices.values()] == ["token", "token", "keep", "keep"]


def test_the_server_in_everybodys_login_stays_though_it_sounds_like_a_name(rig):
    rig.set_up(
        "CREATE TABLE users (name text); CREATE TABLE events (body jsonb)",
        """INSERT INTO users SELECT '@sgould' || n || ':harris.example' FROM generate_series(1, 9) n;
        INSERT INTO events SELECT jsonb_build_object(name, 50, 'm.room.avatar', 50) FROM users""",
    )
    rig.sync()
    joined = rows(rig.target, "SELECT name, body -> 'm.room.avatar' FROM users JOIN events ON body ? name")
    assert [(re.sub(r"tok_\w+", "", name), level) for name, level in joined] == [("@:harris.example", 50)] * 9
    assert rig.audit().clean


def test_one_late_row_decides_against_keep(drafted):
    choices = drafted(
        """CREATE TABLE t (status text, old_status text, object_id text, parent_id text, late text, deep text);
        INSERT INTO t SELECT 'new', 'new', n, n, CASE WHEN n > 3000 THEN n || '@corp.test' ELSE 'none' END
            FROM generate_series(1, 40000) n;
        INSERT INTO t VALUES ('new', 'ask ann@corp.test', '1', 'ann@corp.test', NULL, NULL),
            ('new', 'new', '1', '1', NULL, repeat('p { margin: 0 } ', 500) || 'Write to ann@corp.test')"""
    )
    masks = [choice.rule.mask for choice in choices.values()]
    assert masks == ["keep", "scrub", "keep", "scrub", "token", "scrub"]
    assert "1 of 1 sampled values of t.deep hold personal data (email)" in choices["t.deep"].reason


def test_a_copy_is_found_though_the_samples_of_two_large_tables_do_not_meet(drafted):
    choices = drafted(
        """CREATE TABLE users AS SELECT n AS id, 'x' || md5(n::text) AS username FROM generate_series(1, 30000) n;
        CREATE TABLE events AS SELECT username AS c1 FROM users ORDER BY username"""
    )
    assert choices["events.c1"].rule == choices["users.username"].rule and choices["events.c1"].rule.hides


def test_forms_that_programs_parse_are_kept(rig):
    hashed = bcrypt.hashpw(b"hunter2", bcrypt.gensalt(4)).decode()
    rig.set_up(
        """CREATE TABLE users (login text UNIQUE, phone text, stripe_customer_id text, avatar text, zip text, last_ip text,
            gender text, encrypted_password text, birth_year int, email text UNIQUE, normalized_email text UNIQUE,
            first_name text, last_name text, full_name text);
        CREATE TABLE links (user_id int, provider text, subject text)""",
        f"""INSERT INTO users SELECT 'acct:valerie.austin' || n || (ARRAY['/emea', '/apac'])[1 + n % 2], '+44207946' || 1000 + n,
            'cus_' || left(md5(n::text), 14), 'faces/valerie' || n || '.png', 'SW1A ' || n % 10 || 'AA', '203.0.113.' || n,
            (ARRAY['female', 'male'])[1 + n % 2], '{hashed}', 1950 + n, n || '@corp.test', n || '@CORP.TEST',
            'Valerie', 'Austin', 'Valerie Austin' FROM generate_series(1, 12) n;
        INSERT INTO links VALUES (1, 'google', '233832401659235910865')""",
    )
    rig.sync()
    forms = {
        "login": r"acct:tok_\w+/(emea|apac)",
        "phone": r"\+44\d{10}",
        "stripe_customer_id": r"cus_\w{14}",
        "avatar": r"\w+/\w+\.png",
        "zip": r"[A-Z]{2}\d[A-Z] \d[A-Z]{2}",
        "last_ip": r"(\d+\.){3}\d+",
        "birth_year": r"19\d\d",
        "subject": r"\d{21}",
    }
    for name, form in forms.items():
        source, target = rig.both(f"SELECT {name}::text FROM {'links' if name == 'subject' else 'users'}")
        assert all(re.fullmatch(form, value) for (value,) in target) and not set(source) & set(target), name
    agreements = "normalized_email = upper(email), full_name = first_name || ' ' || last_name"
    [(*agree, gender, stored)] = rows(
        rig.target, f"SELECT DISTINCT {agreements}, gender, encrypted_password FROM users"
    )
    assert (agree, gender) == ([True, True], "female") and not bcrypt.checkpw(b"hunter2", stored.encode())
    assert "valerie" not in (rig.wire() + rig.policy.read_text()).lower() and rig.audit().clean


def test_a_key_whose_name_says_nothing_is_masked_by_its_values(rig):
    document = {
        "q3": "76742 Justin Mountain",
        "topic": "returns",
        "ann@corp.test": {"x": "bob@corp.test"},
    }
    rig.set_up(
        "CREATE TABLE forms (data jsonb); CREATE TABLE meta (meta_key text, meta_value text)",
        f"""INSERT INTO forms VALUES ('{json.dumps(document)}');
        INSERT INTO meta VALUES ('billing_last_name', 'Kowalczyk'), ('colour', 'dark')""",
    )
    assert list(Policy.load(str(rig.policy)).tables["forms"]["data"].paths) == ["q3"]
    rig.sync()
    assert not re.search("Justin|Kowalczyk|corp.test", rig.wire() + rig.policy.read_text())
    assert "returns" in rig.wire() and "dark" in rig.wire()


def test_a_search_vector_is_rebuilt_from_the_columns_that_made_it(rig):
    vector = "setweight(to_tsvector('german', title), 'A') || to_tsvector('german', body)"
    rig.set_up(
        f"{PEOPLE}; CREATE TABLE posts (title text, slug text, body text, words tsvector, other tsvector)",
        f"""{SOME_PEOPLE}; INSERT INTO posts VALUES ('Die schönsten Häuser', 'x9', 'Grüße an Priya Raghunathan');
        UPDATE posts SET words = {vector}, other = 'raghunathan elsewhere'""",
    )
    rig.sync()
    assert rows(rig.target, f"SELECT words = {vector}, length(words) > 3, other::text FROM posts") == [
        (True, True, "")
    ]
    assert "raghunathan" not in rig.wire().lower()


def test_few_lines_are_marked_each_for_its_own_reason_and_the_riskiest_first(database):
    numbers = ", ".join(f"n{index} int" for index in range(30))
    url = database(
        f"""{PEOPLE}; {SOME_PEOPLE}; CREATE TABLE wide ({numbers}); CREATE TABLE partners (name text);
        CREATE TABLE orders (user_id int, note text, often text, seldom text, blob bytea, slug text);
        INSERT INTO partners VALUES ('Main Warehouse');
        INSERT INTO orders SELECT 1, 'ring twice', 'hand it to Priya Raghunathan at door ' || n,
            CASE n WHEN 1 THEN 'hand it to Priya Raghunathan' ELSE 'leave it at door ' || n END, 'x', 'a-' || n
            FROM generate_series(1, 20) n"""
    )
    text = draft_text(draft(url, "keyed"))
    assert re.findall(r"#   \d\. (.*)", text) == ["partners.name", "orders.often", "orders.seldom"]
    assert len(set(re.findall("REVIEW: (.*)", text))) == text.count("REVIEW") == 3  # 8% of 40
    assert "Lesser doubts, of which there are 2" in text


def test_people_under_names_that_no_vocabulary_has_do_not_cross(rig):
    rig.set_up(
        """CREATE TABLE patients (id int PRIMARY KEY, phone text, dob date, email text, pubpid text, "clerkId" text);
        CREATE TABLE calls (c1 text, seen_by text, processor_id text, answer text, file text, message text, query text,
            page text, extra jsonb, security_stamp text);
        CREATE TABLE tracking (field_id int, old_value_char text)""",
        r"""INSERT INTO patients SELECT n, '+1415555' || 1000 + n * 37, date '1950-01-01' + n * 401, 'p' || n || '@corp.test',
            'MR' || 1000000 + n * 270001, 'user_' || md5(n::text) FROM generate_series(1, 30) n;
        INSERT INTO calls SELECT substr(phone, 3), 'kwrenfield' || id, 'cus_' || left(md5(phone), 14),
            CASE WHEN id % 3 = 0 THEN dob::text ELSE 'yes' || id END, 'scans/' || dob || '.pdf',
            'MSH|^~\&|LAB|PID|' || id || '||OKONKWO^ADA', encode(('find the patient Okonkwo ' || id)::bytea, 'base64'),
            '/welcome?to=' || replace(email, '@', '%40'), jsonb_build_object('k', substr(phone, 3)), md5(dob::text)
            FROM patients;
        INSERT INTO tracking VALUES (1, 'Okonkwo')""",
    )
    rig.sync()
    whole = """SELECT unnest(ARRAY[c1, seen_by, processor_id, message, query, security_stamp]) FROM calls
        UNION SELECT unnest(ARRAY[dob::text, pubpid, "clerkId"]) FROM patients"""
    wire = rig.wire()
    assert [value for (value,) in rows(rig.source, whole) if value in wire] == []
    assert "okonkwo" not in wire.lower() and rig.audit().clean
    assert rows(rig.target, "SELECT DISTINCT file ~ '\\.pdf$', processor_id ~ '^cus_' FROM calls") == [
        (True, True)
    ]


def test_a_note_is_replaced_whole_only_if_scrub_would_leave_somebodys_number_in_it(drafted):
    choices = drafted(
        """CREATE TABLE users (phone text); CREATE TABLE notes (bare text, spaced text, other text);
        INSERT INTO users VALUES ('+48325654556');
        INSERT INTO notes VALUES ('48325654556', 'try 832 56 54 556 today', 'batch 832 56 54 557 today'),
            ('no answer', NULL, NULL), ('call back', NULL, NULL)"""
    )
    assert [choices[f"notes.{name}"].rule.mask for name in ("bare", "spaced", "other")] == [
        "redact",
        "scrub",
        "scrub",
    ]


def test_a_location_beside_an_email_is_judged_by_its_values(drafted):
    choices = drafted(
        """CREATE TABLE bookings (email text, location text); CREATE TABLE users (location text);
        INSERT INTO bookings VALUES ('ann@corp.test', 'integrations:video')"""
    )
    assert not choices["bookings.location"].rule.hides and choices["users.location"].rule.hides


def test_what_only_sounds_personal_stays(rig):
    rig.set_up(
        """CREATE TABLE codes (code text PRIMARY KEY);
        CREATE TABLE users (name text, email text, public_id text, customer_no text, allowemail varchar(3),
            preferences jsonb, diagnosis text REFERENCES codes, last_visit text);
        CREATE TABLE event_types (fields jsonb); CREATE TABLE logs (client text, data jsonb);
        CREATE TABLE search (id int, title tsvector); CREATE TABLE products (brand text);
        CREATE TABLE gates (feature_key text, key text, value text); CREATE TABLE translations (key text, value text)""",
        """INSERT INTO codes VALUES ('K50.90'), ('G30.9');
        INSERT INTO users SELECT 'Priya Raghunathan', n || '@corp.test', 'user_' || md5(n::text), 'C' || 1000000 + n,
            (ARRAY['YES', 'NO'])[1 + n % 2], '{"email_digest": "weekly"}', 'K50.90', date '2020-01-01' + n * 99
            FROM generate_series(1, 12) n;
        INSERT INTO event_types VALUES ('[{"name": "email", "label": "Your email", "required": true}]');
        INSERT INTO logs VALUES ('ios', '{"id": 1, "title": "Returns"}'), ('android', NULL);
        INSERT INTO products VALUES ('Ralph Lauren'), ('Calvin Klein');
        INSERT INTO translations VALUES ('form.password', 'Password'), ('form.phone', 'Phone number');
        INSERT INTO gates VALUES ('email_login', 'actors', 'User;4')""",
    )
    rig.sync()
    of_users = (
        "SELECT public_id, customer_no, allowemail, preferences::text, diagnosis, last_visit FROM users"
    )
    for query in (
        of_users,
        *(f"SELECT t::text FROM {t} t" for t in ("event_types", "logs", "products", "gates", "translations")),
    ):
        source, target = rig.both(f"{query} ORDER BY 1")
        assert source == target
    assert (
        re.search("diagnosis: .* REVIEW: .* chosen from a list", rig.policy.read_text()) and rig.audit().clean
    )


def test_likely_references_are_suggested_and_work_once_uncommented(rig):
    rig.set_up(
        """CREATE TABLE auth_user (id int PRIMARY KEY, login text UNIQUE); CREATE TABLE categories (id uuid PRIMARY KEY);
        CREATE TABLE types (id int PRIMARY KEY, app_label text, model text);
        CREATE TABLE blog_posts (id int PRIMARY KEY, author_id int, "categoryId" uuid, parent_id int, user_id int);
        CREATE TABLE likes (id int PRIMARY KEY, likeable_type text, likeable_id bigint, user_login text);
        CREATE TABLE log (id int PRIMARY KEY, content_type_id int REFERENCES types, object_id text)""",
        r"""INSERT INTO auth_user VALUES (1, 'ann'), (2, 'bob'); INSERT INTO categories VALUES (md5('')::uuid);
        INSERT INTO types VALUES (7, 'auth', 'user'), (8, 'gone', 'thing');
        INSERT INTO blog_posts VALUES (1, 1, md5('')::uuid, NULL, 98), (2, 2, NULL, 2, 99);
        INSERT INTO likes VALUES (1, 'Blog::Post', 1, 'ann'), (2, 'App\Models\User', 2, 'bob'), (3, 'Gone', 1, 'bob');
        INSERT INTO log VALUES (1, 7, '1'), (2, 7, '2'), (3, 8, '1')""",
    )
    rules, suggested = rig.policy.read_text().split("# references:")
    references = "references:" + suggested.replace("\n# ", "\n")
    assert yaml.safe_load(references)["references"] == {  # and not user_id, whose values are nobody's
        "blog_posts.author_id": "auth_user.id",
        "blog_posts.categoryId": "categories.id",
        "blog_posts.parent_id": "blog_posts.id",
        "likes.likeable_id": {
            "by": "likeable_type",
            "to": {"Blog::Post": "blog_posts.id", r"App\Models\User": "auth_user.id"},
        },
        "likes.user_login": "auth_user.login",
        "log.object_id": {"by": "content_type_id", "to": {"7": "auth_user.id"}},
    }
    rig.policy.write_text(f"{rules}{references}\nsubset: {{auth_user: {{where: id = 1}}}}")
    rig.sync()
    joined = "SELECT likes.id, log.id FROM likes FULL JOIN auth_user ON login = user_login, log"
    assert rows(rig.target, joined) == [(1, 1)]


def test_a_table_that_joins_two_others_is_not_taken_for_a_parent(database):
    columns = {"team": "", "repository": "", "team_repo": ", repo_id int", "follow": ", follow_id int"}
    columns |= {"version": "", "package_version": "", "package_file": ", version_id int, repo_id int"}
    url = database(
        ";".join(f"CREATE TABLE {name} (id int PRIMARY KEY{more})" for name, more in columns.items())
    )
    assert {str(link): link.parent for link in draft(url, "keyed").links} == {
        "team_repo.repo_id": "repository",
        "package_file.repo_id": "repository",
        "package_file.version_id": "package_version",
    }
