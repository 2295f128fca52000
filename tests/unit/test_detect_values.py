import json
import random
import re
import subprocess
import sys
import uuid
from urllib.parse import quote, quote_plus

import pytest
from faker import Faker
from hypothesis import given
from hypothesis import strategies as st

from gate.detect import escapes, labels, search
from gate.detect.rules import RULES
from gate.detect.values import Detector, Match
from gate.errors import ConfigError

DETECTOR = Detector()
# Put together here, so that secret scanners do not take this file for a leak.
AWS_KEY = "AKIA" + "A1B2C3D4E5F6G7H8"
GITHUB_TOKEN = "ghp_" + "a1B2" * 9
JWT = "eyJhbGciOiJub25lIn0" + ".eyJzdWIiOiIxIn0.c2lnbmF0dXJl"
PEM = "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIBOgIBAAJB\nAKj34GkxFhD9==\n-----END RSA PRIVATE KEY-----"

# «» marks exactly what must go.
FOUND = {
    "email": [
        "write to «alice.o'brien+tag@mail.example.co.uk».",
        "name='«alice@example.com»'",
        "b'«alice@example.com»'",
        "**«alice@example.com»**",
        "“«józef@przykład.pl»”",
        "请联系«wei@example.cn»谢谢",
        "«иван@пример.рф»",
        "«alice@example.com».pdf",
        "?to=«alice%40example.com»&x=1",
        "q=hello%20«alice%2540example.com»",
        r"hi\n«jos\u00e9\u0040example.com»\n",
        "«alice&#64;example.com»",
        "LIKE '%«adam@example.com»%'",
        "\ud800 «alice@example.com»",
    ],
    "phone": [
        "reach me at «415.555.0132» (cell)",
        "«(415) 555-0132»,«1-800-555-0199 x12»",
        "«+1-415-555-0132x123»",
        "«+14155550132» 12 times",
        "«+1 415 555 0132» 12 times",
        "«+44 (0)20 7946 0958»",
        "«+61412345678»",
        "«+1-415-555-013», phone: «+ 44 20 7946 0958»",
        "«+4744895856»",
        "«0044 20 7946 0958»",
        "«0412 345 678» or «(02) 9374 4000» or «021 123 4567» or «09-762 5400»",
        "«01 42 68 53 00»",
        "«415\u2011555\u20110132»",
        "«０９０-１２３４-５６７８»",
        "call me on «4155550132»",
        '{"phoneNumber": «4155550132»}',
        "«4155550132» is my phone",
    ],
    "ssn": [
        "«219-09-9999» and «912 70 1234»",
        r"ref\n«219-09-9999»",
        r"ref\\n«219-09-9999»",
        "\x1b[1;31m«219-09-9999»\x1b[0m, «219-\x1b[31m\x1b[K09\x1b[m-9999»",
        "scan_«219-09-9999»_a.pdf",
        "LIKE '%«219-09-9999»%'",
        "her SSN is «219099999».",
        "**SSN:** «219099999»",
        "user[ssn]=«219099999»",
        "«219099999» (SSN)",
    ],
    "credit_card": [
        "paid with «4111 1111 1111 1111» 123",
        "4000 «4111 1111 1111 1111»",
        "«5555-5555-5555-4444»",
        "«3782 822463 10005», «378282246310005»",
        "7,«4111111111111111».0,x",
    ],
    "iban": [
        "«DE89 3704 0044 0532 0130 00» is mine",
        "«BE68 5390 0754 7034» THEN",
        "«gb82west12345698765432»",
    ],
    "ip": [
        "«203.0.113.7»:443",
        "«10.0.0.1»-«10.0.0.9»",
        "IP «203.0.113.7».52344 > x",
        "«2001:db8:2ca1::567:5673:23b5»",
        "[«2001:db8::1»]:8080",
        "addr:«fe80::1»%eth0",
        "«::ffff:192.0.2.1»",
    ],
    "mac_address": ["ether «d0:50:99:84:a2:a0» brd ff:ff:ff:ff:ff:ff"],
    "auth_token": [
        f"«{AWS_KEY}» «{GITHUB_TOKEN}» «{JWT}».",
        f"«{PEM}» next",
        "Authorization: Basic «YWxpY2U6aHVudGVyMg==»",
        "?api_key=«0a1b2c3d4e5f6a7b8c9d»&page=2",
    ],
    "password": [
        "postgresql://app:«hunter2»@db.example.com/bank",
        "redis://:«p@ss»@cache:6379",
        "--password «hunter2» and the password is «swordfish1»",
        "PGPASSWORD=«hunter2» psql",
        '{"password": "«two words»"}',
        "ALTER ROLE app PASSWORD '«two words»'",
        *("password = «swordfish»", "password=«mypassword»", "password: «correct.horse»"),
        *("DB_PASSWORD=«ab3&cd»", "?password=«ab3&cd»&page=2", "PGPASSWORD=«hunter2»&&psql"),
        "?old_password=null&password=«hunter2»&password2=x",
        *('password = b"«hunter»"', "WITH PASSWORD = N'«hunter»'"),
        *("password=«xu[9T!v»", "password: «Tr0ub(dor»", 'password = "«get(it)»"', "password='«the»'"),
        *('password = "«$k3!vQ9»"', "PASSWORD '«(x7Rq-2»'", '{"password": "«*Zp4&w»"}'),
        "«$2b$12$abcdefghijklmnopqrstuv0123456789ABCDEFGHIJKLMNOPQRSTU»,x",
    ],
    "tax_id": ["«51 824 753 556»", "«123 456 782»", "«49-091-850»", "TFN «123456782»", "«390.533.447-05»"],
    "health": ["«2123 45670 1»", "«ZZZ0016»", "«ZBN77VL»", "NHS number «943 476 5919»"],
    "medical": ["MRN: «A0012345»"],
    "bank_account": ["«01-0242-0100194-00»", "account number «12345678»"],
    "national_id": ["«2341 2341 2346»", "«AB 12 34 56 C»", "«12345678Z»", "«11010519491231002X»"],
    "passport": ["passport no. «C03005988»"],
    "license": ["driver's license «D1234567»"],
    "cvv": ["cvv «123»"],
    "dob": ["DOB: «1984-03-09»", "born on «9 March 1984»"],
}

KEPT = [
    *("***-**-8280", "4111 **** **** 1234", "d***@yahoo.com", "d***s@yahoo.com", "***-***-0132", "J***"),
    *("[PII:email]", "[PII:email:1a2b3c4d]", "[PII:phone:12345678]", "[PII:home_phone:12345678]"),
    *("<phone:12345678>", "password=[PII:password:1a2b3c4d]", "x://app:[PII:password]@db.example.com"),
    *("2020-01-01 00:01:00+00", "2020-01-01 00:01:00.123456+05:30", "1 year 2 mons 3 days 04:05:06"),
    *('["2020-01-01 00:00:00+00","2021-01-01 00:00:00+00")', "-1 days +02:03:00", "$1,234,567.89"),
    *("411111111111111141111111111111", r"\x4111111111111111", "7,no,0.4111111111111111", "1647725122227"),
    *("47223179-9330-4259-b66c-f2db26efb20c", "8c58097d-0587-4337-9196-aa9f9938c06e", "srv-a123456789bc"),
    *('{"tabId":512345678,"tabGroupId":2125550147}', "4111 1111 1111 1112", "DE89370400440532013001"),
    *("logo@2x.png", "git@github.com:a/b.git", "left-pad@1.3.0", "getty@tty1.service", r"\n@pytest.mark"),
    *("::", "::1", "id::text", "a[1::2]", "127.0.0.1:5432", "0.0.0.0", "255.255.255.0", "1.3.6.1.4.1"),
    *("Chrome/115.0.0.0", "version 1.2.3.4", "numpy==1.2.3.4", "libx 1.2.3.4-1 amd64"),
    *("+40.7127753", "+1610637138", "+2020-01-01 10", "+20201021024459", "01-02-2020", "02134-1234"),
    *("GET /api/orders/7 200 408 3559", "call took 12345678 ns", "phone changed 2020-01-01"),
    *(
        "password is required",
        "password: null",
        "password=$SECRET",
        "password: ********",
        "token_count: 1234567890123456",
    ),
    *("password = forms.CharField(label=x)", "password = CharField(", "password = base64.b64decode(raw)"),
    *("const password = await ask()", "password: creds.password }", '{"password": password}'),
    *("password = new_password", 'password = request.POST["p"]', "password: The one to check"),
    *('password = "${SECRET}"', 'password: "$DB_PASS"', "password: '{{ vault }}'", 'password="<yours>"'),
    *('"password": "****"', 'password="[PII:password]"', 'ask("Password:"), "x"', "PASSWORD '%s'"),
    *("Bearer authentication", "6f7c97d37525aba1364335945ec017bdb811083", ""),
]


def redacted(text, detector=DETECTOR, column=""):
    for match in reversed(detector.find(text, column)):
        text = f"{text[: match.start]}[PII:{match.type}]{text[match.end :]}"
    return text


def unmarked(marked):
    return re.sub("[«»]", "", marked)


EXAMPLES = [(type, marked) for type, texts in FOUND.items() for marked in texts]
TEXTS = [unmarked(marked) for _, marked in EXAMPLES] + KEPT


@pytest.mark.parametrize(("type", "marked"), EXAMPLES, ids=ascii)
def test_exactly_the_identifier_goes_and_a_second_pass_finds_nothing(type, marked):
    wanted = re.sub("«.*?»", f"[PII:{type}]", marked, flags=re.DOTALL)
    assert redacted(unmarked(marked)) == wanted
    assert DETECTOR.find(wanted) == []


@pytest.mark.parametrize("text", KEPT)
def test_look_alikes_stay(text):
    assert redacted(text) == text


@pytest.mark.parametrize(
    ("column", "text", "wanted"),
    [
        ("", "4155550132", "4155550132"),
        ("phone_id", "4155550132", "4155550132"),
        ("home_phone", "4155550132", "[PII:phone]"),
        ("Contact", "4155550132", "[PII:phone]"),
        ("ssn", "219099999", "[PII:ssn]"),
        ("passport", "*****5988", "*****5988"),
    ],
)
def test_bare_digits_need_a_telling_column(column, text, wanted):
    assert redacted(text, column=column) == wanted


def test_a_column_that_agrees_raises_confidence():
    assert DETECTOR.find("415-555-0132", "notes") == [Match(0, 12, "phone", 0.8)]
    assert Detector(boost=0.1).find("415-555-0132", "fax")[0].confidence == pytest.approx(0.9)
    assert Detector(boost=0.5).find("415-555-0132", "fax")[0].confidence == 1


def test_own_patterns_add_to_the_rules_and_four_names_replace_them():
    detector = Detector([("badge", r"EMP-\d+", 0.6), ("email", r"\w+@corp\b", 0.9), ("nothing", "z*", 1)])
    text = "é\udc80 EMP%2D12 a@corp b@example.com 219-09-9999"
    assert redacted(text, detector) == "é\udc80 [PII:badge] [PII:email] b@example.com [PII:ssn]"


def test_own_patterns_also_see_backslashes_as_written():
    assert redacted(r"CORP\tom", Detector([("login", r"CORP\\\w+", 1)])) == "[PII:login]"


def test_overlapping_matches_leave_nothing_of_either():
    assert redacted("ref 12 219-09-9999", Detector([("ref", r"ref \d+ \d+", 1)])) == "[PII:ssn]"


@pytest.mark.parametrize("regex", ["(", "(?<=a)b", "\ud800"], ids=ascii)
def test_a_bad_regex_is_named_and_re2_stays_quiet(regex, capfd):
    with pytest.raises(ConfigError, match="pattern 'badge'"):
        Detector([("badge", regex, 0.9)])
    assert capfd.readouterr().err == ""


PIECES = st.sampled_from([*TEXTS, "ssn", "phone:", "password=", "219099999", "415", "555-0132", "\\", "%4"])
CELLS = st.none() | st.lists(PIECES | st.text("ab1 \n\0%@é", max_size=4), max_size=3).map("".join)
ALL_RULES = (*RULES, *labels.rules())
OWN = Detector([("a", r"^\d+$", 1), ("b", r"a[^@]+1", 1), ("c", r"\Ab", 1), ("d", r"1\s+", 1)])


@given(st.lists(CELLS, max_size=8), st.sampled_from(["", "phone"]), st.sampled_from([DETECTOR, OWN]))
def test_a_column_gives_what_its_cells_give(cells, column, detector):
    each = {index: detector.find(cell, column) for index, cell in enumerate(cells) if cell}
    assert detector.find_column(cells, column) == {index: found for index, found in each.items() if found}
    for index, found in each.items():
        edges = [edge for match in found for edge in match[:2]]
        assert edges == sorted(edges)
        assert all(0 <= match.start < match.end <= len(cells[index]) for match in found)


def test_the_first_pass_skips_no_rule_that_would_match():
    draw = random.Random(3)
    for text in (*TEXTS, *(draw.choice(TEXTS) + draw.choice(TEXTS) for _ in range(500))):
        padded = f"\0\0{escapes.plain(text)}\0\0"
        data = escapes.narrow(padded)
        wanted = {span for rule in ALL_RULES for span in search._matches(rule, padded, data)}
        assert set(search.Scan(text).spans("", ())) == wanted


@pytest.mark.parametrize("encode", [str, json.dumps, quote, quote_plus, lambda t: json.dumps(json.dumps(t))])
def test_planted_identifiers_never_get_through(encode):
    fake = Faker("en_US")
    fake.seed_instance(1)
    makers = (fake.email, fake.ssn, fake.iban, fake.ipv4_public, fake.ipv6, fake.basic_phone_number)
    for make in (*makers, lambda: fake.credit_card_number("visa16"), lambda: fake.credit_card_number("amex")):
        for _ in range(50):
            secret = make()
            if secret.isdigit() and len(secret) == 10:  # a bare phone number needs its label
                secret = f"phone:{secret}"
            text = redacted(encode(f"één\n{secret}\t(end)"))
            assert re.sub(r"phone(:|%3A)|\[PII:\w+\]", "", text) == encode("één\n\t(end)")


def test_redacting_json_text_keeps_it_valid():
    for text in TEXTS:
        assert isinstance(json.loads(redacted(json.dumps(text))), str)


def test_random_ids_raise_no_alarm():
    draw = random.Random(1)
    cells = [str(uuid.UUID(int=draw.getrandbits(128), version=4)) for _ in range(100_000)]
    cells += [f"{draw.getrandbits(160):040x}" for _ in range(20_000)]
    cells += [str(draw.random() * 10 ** draw.randrange(6)) for _ in range(20_000)]
    assert DETECTOR.find_column(cells) == {}


def test_no_check_crashes_on_numbers_of_any_grouping():
    draw = random.Random(2)
    shapes = [re.sub(r"\d", "#", text) for text in TEXTS] + [
        "######19##0#1#####",
        "######-####",
        "######/####",
    ]
    cells = [re.sub("#", lambda _: str(draw.randrange(10)), shape) for shape in shapes for _ in range(100)]
    assert DETECTOR.find_column(cells)


def test_one_text_with_very_many_matches():
    assert len(DETECTOR.find(r"é a%40b.co\n219-09-9999 " * 20_000)) == 40_000


def test_common_identifiers_need_no_slow_import():
    program = (
        "import sys; from gate.detect.values import Detector;"
        "found = Detector().find('a@b.co, +44 20 7946 0958, 4111 1111 1111 1111, DE89370400440532013000');"
        "print(len(found), {'stdnum', 'phonenumbers', 'dataclasses'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "4 set()\n"
