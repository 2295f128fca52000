"""The roster's search and its stand-ins, without a database."""

import hashlib
import pickle
import random
import string
from dataclasses import replace
from functools import partial
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.mask import mask
from gate.mask.key import Key
from gate.mask.policy import Policy
from gate.mask.roster.documents import people_in
from gate.mask.roster.enrol import DIGESTS, Enrolment
from gate.mask.roster.finder import RosterFinder
from gate.mask.roster.letters import Letters, fold, unfold
from gate.mask.roster.people import BETWEEN_PARTS, People
from gate.mask.roster.search import search
from gate.mask.roster.store import Roster
from gate.mask.schema import Column, Table

KEY = "a mask key for the tests"
RULES = {
    **{kind: {"mask": "fake", "kind": kind} for kind in ("first_name", "last_name", "full_name", "street")},
    "email": "token",
    "login": "token",
    "mobile": "phone",
    "ssn": "fpe",
}
NAMES = [
    "Tomasz Wiśniewski", "Will Page", "Credit Card", "Jürgen Müller", "Li Wu", "Grace Period", "Amber Hill",
    "Иван Петров", "Siobhán O'Brien", "May Day", "Test User", "Rose Baker", "Adam Pending", "明 王",
    "성민 홍", "Eve Newlin", "Carolina Vasari", "Jan Fit",
    "Aidan Jones", "Cancelled Order", "Crystal Le",
]  # fmt: skip
SOURCE = {
    "first_name": [name.split()[0] for name in NAMES] + ["Mary Ann"],
    "last_name": [name.split()[1] for name in NAMES] + ["van der Berg"],
    "full_name": ["Dr. Priya Raghunathan", "Okafor, Chidi", "Gabriel García Márquez", "Cash Sale"],
    "street": [
        "12 Juniper Hollow",
        "8487 Smith Villages Suite 247",
        "Hauptstraße 5",
        "Not Available",
        "Floor 2",
    ],
    "mobile": [
        "+1 (791) 364-6081 x12",
        "020 7946 0958",
        "+48325654556",
        "1234567890",
        "2024011510",
        "555 0132",
    ],
    "ssn": ["024-30-8280"],
    "email": ["Tom.W85@Gmail.com"],
    "login": ["sgould", "admin", "acct:valerie.austin/emea", "bill", "1234", "will.page"],
}


def people(columns, rules=RULES, has_key=True):
    table = Table("public", "users", tuple(map(Column, columns)))
    policy = Policy.model_validate({"tables": {"users": {name: rules[name] for name in columns}}})
    return People(policy, [table], has_key)


def finder_for(source, base=None, secret=b"one secret", digests=DIGESTS, rules=RULES, key=KEY):
    known, key = people(source, rules, bool(key)), key and Key(key)
    enrolment = Enrolment(base or Roster(), known.origins, secret, key, digests)
    for number in known.holdings[0].listed:
        enrolment.add_rows(number, source)
    return RosterFinder(enrolment.roster(), known.origins, secret, key)


def replaced(finder, text):
    for finding in reversed(finder(["before", text, "", "after"]).get(1, [])):
        text = text[: finding.start] + (finding.replacement or f"[{finding.type}]") + text[finding.end :]
    return text


def fake(kind, value):
    return mask([value], "fake", kind=kind, key=KEY)[0]


def token(value):
    return mask([value], "token", key=KEY)[0]


@pytest.fixture(scope="module")
def finder():
    return finder_for(SOURCE)


def spellings(given, family):
    cases = {"F": given, "L": family, "f": given.lower(), "l": family.lower()}
    return cases | {"FF": given.upper(), "LL": family.upper()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tomasz Wiśniewski rang", "{F} {L} rang"),
        ("tomasz wisniewski", "{f} {l}"),
        ("TOMASZ WISNIEWSKI", "{FF} {LL}"),
        ("Wis\u0301niewski's", "{L}'s"),
        ("Wiś\xadniewski", "{L}"),
        ("CV_TomaszWisniewski.pdf", "CV_{F}{L}.pdf"),
        ("CVTomaszWisniewski2024.pdf", "CV{F}{L}2024.pdf"),
        ("cvtomaszwisniewskifinal.pdf", "cv{f}{l}final.pdf"),
        ("tomaszwisniewski", "{f}{l}"),
        ("wisniewskitomasz", "{l}{f}"),
        ("/u/tomasz-wisniewski-2/", "/u/{f}-{l}-2/"),
        ("Wisniewski, Tomasz", "{L}, {F}"),
        ("WISNIEWSKI Tomasz", "{LL} {F}"),
        ("Tomasz J. Wisniewski", "{F} {L}"),
        ("twisniewski85", "t{l}85"),
        ("Tomasz\r\n  Wisniewski", "{F}\r\n  {L}"),
        ("?q=Tomasz%20Wi%C5%9Bniewski&x", "?q={F}%20{L}&x"),
        ("Tomasz%2520Wi%25C5%259Bniewski", "{F}%2520{L}"),
        ("Tomasz+Wi%c5%9bniewski", "{F}+{L}"),
        ("&lt;Tomasz&nbsp;Wi&#347;niewski&gt;", "&lt;{F}&nbsp;{L}&gt;"),
        ("Wi&amp;sacute;niewski", "{L}"),
        ('<b>Tomasz</b> <i class="x">Wi&#x15B;niewski</i>', '<b>{F}</b> <i class="x">{L}</i>'),
        ("<b>Tomasz</b>&nbsp;Wisniewski", "<b>{F}</b>&nbsp;{L}"),
        ('"Tomasz","Wisniewski"', '"{F}","{L}"'),
        ("<em>Tom</em>asz Wisniewski", "<em>{F} {L}</em>"),
        ('<a href="/Tomasz%20Wisniewski">x</a>', '<a href="/{F}%20{L}">x</a>'),
        (r"hi\ntomasz Wi\u015bniewski", r"hi\n{f} {L}"),
        ("Tomasz Wi=C5=9Bnie=\r\nwski", "{F} {L}"),
        (r"C:\Users\tomasz", r"C:\Users\{f}"),
        ("请联系Tomasz Wisniewski先生", "请联系{F} {L}先生"),
    ],
)
def test_a_name_becomes_its_own_masked_value_in_the_same_spelling(finder, text, expected):
    own = spellings(fake("first_name", "Tomasz"), fake("last_name", "Wiśniewski"))
    assert replaced(finder, text) == expected.format(**own)


@pytest.mark.parametrize(
    ("given", "family", "text", "expected"),
    [
        ("Will", "Page", "Will Page", "{F} {L}"),
        ("Will", "Page", "Will Henry Page", "{F} {L}"),
        ("Will", "Page", "will-page", "{f}-{l}"),
        ("Will", "Page", "<td>Page</td><td>Will</td>", "<td>{L}</td><td>{F}</td>"),
        ("Will", "Page", "Dear Mr Page,", "Dear Mr {L},"),
        ("Amber", "Hill", "amber hill rang", "{f} {l} rang"),
        ("Grace", "Period", "ask Grace Period", "ask {F} {L}"),
        ("Rose", "Baker", "Spoke to Baker today", "Spoke to {L} today"),
        ("Carolina", "Vasari", "vasari_carolina.jpg", "{l}_{f}.jpg"),
        ("Jan", "Fit", "jan-fit", "{f}-{l}"),
        ("Aidan", "Jones", "aidan jones", "{f} {l}"),
        ("Crystal", "Le", "CV_CrystalLe.pdf", "CV_{F}{L}.pdf"),
        ("Li", "Wu", "Li Wu", "{F} {L}"),
        ("Jürgen", "Müller", "juergen.mueller", "{f}.{l}"),
        ("Jürgen", "Müller", "J%FCrgen Muller", "{F} {L}"),
        ("Siobhán", "O'Brien", "siobhan-obrien", "{f}-{l}"),
        ("Siobhán", "O'Brien", "O&#39;Brien", "{L}"),
        ("Иван", "Петров", "ПЕТРОВ Иван", "{LL} {F}"),
        ("明", "王", "王明さんへ", "{L}{F}さんへ"),
        ("Mary Ann", "van der Berg", "van der Berg, Mary Ann", "{L}, {F}"),
        ("성민", "홍", normalize("NFD", "홍_성민.png"), "{L}_{F}.png"),
        ("Mary Ann", "van der Berg", "Mary Berg", "{F} {L}"),
    ],
)
def test_names_of_other_kinds(finder, given, family, text, expected):
    own = spellings(fake("first_name", given), fake("last_name", family))
    assert replaced(finder, text) == expected.format(**own)


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("Dr. Priya Raghunathan", "raghunathan_priya.png", "{l}_{f}.png"),
        ("Dr. Priya Raghunathan", "Ms Raghunathan, or Priya", "Ms {L}, or {F}"),
        ("Okafor, Chidi", "Chidi Okafor", "{F} {L}"),
        ("Gabriel García Márquez", "Gabriel Garcia", "{F} {L}"),
    ],
)
def test_the_parts_of_a_name_in_one_column(finder, value, text, expected):
    assert replaced(finder, text) == expected.format(**spellings(*fake("full_name", value).split()))


def test_a_shared_surname_is_that_of_the_person_whom_the_text_names():
    finder = finder_for({"full_name": ["Priya Raghunathan", "Arjun Raghunathan"]})
    for name in ("Priya Raghunathan", "Arjun Raghunathan"):
        own = fake("full_name", name)
        assert (
            replaced(finder, f"{name} rang. Raghunathan is right.")
            == f"{own} rang. {own.split()[1]} is right."
        )


def test_streets(finder):
    number, road = fake("street", "12 Juniper Hollow").split(" ", 1)
    assert replaced(finder, "to 12 Juniper Hollow, Leeds") == f"to {number} {road}, Leeds"
    assert replaced(finder, "Juniper Hollow 12") == f"{road} {number}"
    assert replaced(finder, "12-juniper-hollow") == f"{number} {road}".lower().replace(" ", "-")
    assert replaced(finder, "somewhere on Juniper Hollow") == f"somewhere on {road}"
    assert replaced(finder_for({"street": ["8/3 वर्मा"]}), "at 8/3 वर्मा") == "at " + fake("street", "8/3 वर्मा")
    twenty = fake("street", "20 Elm Row").replace(" ", "%20")
    assert replaced(finder_for({"street": ["20 Elm Row"]}), "?a=20%20Elm%20Row") == f"?a={twenty}"
    assert replaced(finder, '<a id="12">Juniper Hollow') == f'<a id="12">{road}'
    whole = fake("street", "8487 Smith Villages Suite 247")
    assert replaced(finder, "8487 SMITH VILLAGES, SUITE 247") == whole.upper()
    assert replaced(finder, "8487 Smith Villages") == f"8487 {whole.split(' ', 1)[1]}"
    assert (
        replaced(finder, "Hauptstr. 5")
        == replaced(finder, "Hauptstrasse 5")
        == fake("street", "Hauptstraße 5")
    )


@pytest.mark.parametrize(
    "number",
    [
        *("7913646081", "791.364.6081", "17913646081", "+17913646081", "0017913646081"),
        *("02079460958", "020 7946 0958", "+442079460958", "32 565 45 56", "+48325654556"),
    ],
)
def test_a_phone_number_is_known_however_it_is_dialled(finder, number):
    assert replaced(finder, f"ring {number}, ok") == "ring [PII:phone], ok"


def test_other_numbers(finder):
    assert replaced(finder, "filed as 024308280.") == "filed as [PII:ssn]."
    for text in (
        *("7913646081", "id 1234567890", "at 2024-01-15 10:30", "is 0.7913646081", "is 79136.46081"),
        *("id 55557913646081", "id 79136460812", "sum a7913646081f", "room 5550132", "791 of 364 of 6081"),
    ):
        assert replaced(finder, text) == text


def test_a_login_with_signs_at_its_ends_still_joins():
    finder = finder_for({"login": ["_sgould_", "@kvasari:chat.example"]})
    both = f"{token('_sgould_')} {token('@kvasari:chat.example')}"
    assert replaced(finder, "{_sgould_ @kvasari:chat.example}") == f"{{{both}}}"
    assert replaced(finder, "u=%5Fsgould%5F") == f"u={token('_sgould_').replace('_', '%5F')}"
    assert replaced(finder, "_sgould_sgould_") == token("_sgould_") * 2 + "_"


def test_the_personal_part_of_a_structured_login_is_known_alone():
    rules = {"login": {"mask": "token", "pattern": "@(.+):chat.example"}}
    finder = finder_for({"login": ["@kvasari:chat.example"]}, rules=rules)
    text = "{0} is @{0}:chat.example"
    assert replaced(finder, text.format("kvasari")) == text.format(token("kvasari"))


def test_a_built_in_login_is_nobody():
    text = "superadmin has Authenticated,SuperAdmin"
    assert replaced(finder_for({"login": ["superadmin", "sgould"]}), text) == text


def test_logins_and_emails_still_join(finder):
    for value in ("sgould", "acct:valerie.austin/emea", "bill", "will.page", "Tom.W85@Gmail.com"):
        assert replaced(finder, value) == token(value)
    assert replaced(finder, "by @SGould") == f"by @{token('sgould')}"
    assert replaced(finder, "to=tom.w85%40gmail.com") == "to=" + token("Tom.W85@Gmail.com").replace(
        "@", "%40"
    )


@pytest.mark.parametrize("name", DIGESTS.values())
@pytest.mark.parametrize("spelling", [str, str.lower])
def test_a_digest_of_an_email_becomes_that_of_the_masked_email(finder, name, spelling):
    real, masked = (
        hashlib.new(name, spelling(email).encode()).hexdigest()
        for email in ("Tom.W85@Gmail.com", token("Tom.W85@Gmail.com"))
    )
    assert replaced(finder, f"/avatar/{real}?s=80") == f"/avatar/{masked}?s=80"
    assert replaced(finder, real.upper()) == masked.upper()


@pytest.mark.parametrize(
    "text",
    [
        "Credit Card", "credit_card", "Paid by Credit Card", "Cash Sale", "Test User", "test-user", "Pending",
        "pending", "we will page you", "Will you pay in May?", "Page 2 of 3", "page", "grace period",
        "grace-period", "up the hill, prices rose", "the baker", "Rose Garden Tours", "<li>one</li>",
        "Not Available", "Floor 2", "admin", "the bill", "order 1234", "a dam", "xQRose7fKLiWu9", "Christmas",
        "newline", "cancelled_order", "Xk-ADam_9f",
        hashlib.md5(b"somebody@else.test").hexdigest(),
    ],
)  # fmt: skip
def test_junk_rows_and_everyday_words_wipe_nothing(finder, text):
    assert replaced(finder, text) == text


def test_a_name_is_found_at_any_depth_of_a_long_text(finder):
    own = f"{fake('first_name', 'Will')} {fake('last_name', 'Page')}"
    for size in (5_000, 2**17 - 12, 2**17 - 7, 2**17 + 4090):
        page = "<style>" + ("td { color: red } " * size)[: size - 8] + " {} <br>" + "x " * 3000
        assert replaced(finder, page.replace("{}", "Will Page")) == page.replace("{}", own)


def test_without_a_key_the_columns_own_mask_or_a_placeholder_stands_in():
    rules = {"full_name": "partial_name", "street": "null"}
    finder = finder_for(
        {"full_name": ["Priya Okafor"], "street": ["12 Juniper Hollow"]}, rules=rules, key=None
    )
    assert replaced(finder, "Priya Okafor, 12 Juniper Hollow") == "P***, [address]"


def test_a_roster_grows_by_what_is_new_and_forgets_nobody():
    first = finder_for({"full_name": ["Priya Raghunathan"]})
    assert finder_for({"full_name": ["Priya Raghunathan"]}, first.roster).roster is first.roster
    second = finder_for({"full_name": ["Chidi Okafor"]}, first.roster)
    for name in ("Priya Raghunathan", "Chidi Okafor"):
        assert replaced(second, name) == fake("full_name", name)
    assert replaced(first, "Chidi Okafor") == "Chidi Okafor"


def test_the_roster_is_a_plain_value_of_keyed_hashes(finder):
    assert replaced(replace(finder, roster=pickle.loads(pickle.dumps(finder.roster))), "sgould") == token(
        "sgould"
    )
    stored = pickle.dumps(finder.roster).lower()
    assert not [word for word in (b"tomasz", b"raghunathan", b"hollow", b"gould", b"gmail") if word in stored]
    other = finder_for(SOURCE, secret=b"another secret")
    assert set(other.roster.hashes.tolist()).isdisjoint(finder.roster.hashes.tolist())


def test_a_value_takes_at_most_16_bytes():
    chance, count = random.Random(0), 20_000

    def words(size):
        return ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 9))) for _ in range(size)]

    source = {"login": words(count), "email": [f"{word}@corp.test" for word in words(count)]}
    finder = finder_for(source, digests=())
    assert finder.roster.size <= 16 * 2 * count
    found = finder(source["email"])
    assert [found[index][0].replacement for index in range(count)] == mask(source["email"], "token", key=KEY)


def test_people_in_documents():
    known = people(["login"])
    documents = [
        '{"order": {"name": "Blue Widget"}, "buyer": [{"first_name": "Ines", "surname": "Achebe"}]}',
        '{"changes": [{"field": "street", "old": "1 Elm Row", "new": "2 Oak Row"}]}',
        r'{"payload": "{\"username\": \"iachebe\"}", "who": "Chidi Okafor"}',
        "{not JSON",
        None,
    ]
    found = people_in(documents, "events", "data", {("who",): 0}, known)
    assert sorted(value for values in found.values() for value in values) == [
        "1 Elm Row", "2 Oak Row", "Achebe", "Chidi Okafor", "Ines", f"Ines{BETWEEN_PARTS}Achebe", "iachebe",
    ]  # fmt: skip


@given(st.text(st.characters(exclude_characters="\0"), max_size=30))
def test_letters_and_a_shape_give_the_value_back(value):
    letters = Letters([value])
    assert letters.folded() == fold(value)
    assert unfold(fold(value), letters.shapes()[0]) == value


PIECES = [
    "Tomasz",
    "Wiśniewski",
    "Will",
    "Page",
    "12",
    "Juniper Hollow",
    "sgould",
    "王明",
    "ß",
    "St",
    "\u0301",
]
SIGNS = [
    " ",
    ", ",
    "-",
    "<b>",
    "</b>",
    "&amp;",
    "%20",
    "%C5",
    "\\n",
    "=\n",
    "\0",
    "\ud800",
    "\x1e",
    "\x1f",
    "&x;",
]


ODD_TEXT = st.text("aAbß1 ,.-'@\x1f\u0301\u0e31\u0e01\u102b\u093e王İﬃ½²\u200d\u0591", min_size=1, max_size=9)


@settings(max_examples=150)
@given(st.lists(ODD_TEXT, min_size=2, max_size=2), st.lists(st.sampled_from([0, 1]) | ODD_TEXT, max_size=5))
def test_any_value_in_any_text_gives_findings_within_it(values, pieces):
    finder = finder_for(dict.fromkeys(RULES, values) | {"last_name": values[::-1]}, digests=())
    text = "".join(values[piece] if piece in (0, 1) else piece for piece in pieces)
    for spelling in (text, text.upper()):
        assert all(0 <= one.start < one.end <= len(spelling) for one in finder([spelling]).get(0, ()))


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(PIECES + SIGNS) | st.text(max_size=2)).map("".join), max_size=3))
def test_findings_lie_apart_and_do_not_depend_on_the_page(finder, texts):
    found = finder(texts)
    for index, text in enumerate(texts):
        assert found.get(index) == finder([text]).get(0)
        edges = [edge for finding in found.get(index, ()) for edge in finding[:2]]
        assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)


@pytest.mark.parametrize(
    ("first", "later", "stand_in"),
    [("token", RULES["full_name"], token), (RULES["full_name"], "token", partial(fake, "full_name"))],
)
def test_a_name_in_many_columns_is_judged_once_and_masked_as_in_the_first(first, later, stand_in):
    rules = {"full_name": first, **{f"contact_name_{n}": later for n in range(30)}}
    finder = finder_for({column: ["Priya Raghunathan"] for column in rules}, rules=rules)
    alone = finder_for({"full_name": ["Priya Raghunathan"]}, rules=rules)
    text = "Ask Priya Raghunathan."
    found, found_alone = (search(one.roster, one.secret, Letters([text]))[1] for one in (finder, alone))
    assert len(found) == len(found_alone)
    assert replaced(finder, text) == f"Ask {stand_in('Priya Raghunathan')}."
