"""Each mask's results, pinned to its revision.

Targets replace what they hold only when a revision rises. So when this fails because results changed on
purpose, raise the mask's revision in MASKS and add its digest here. Never edit a released revision's digest.
"""

import hashlib
import json

import pytest

from gate.mask import fake, password
from gate.mask.key import Key
from gate.mask.policy import Rule
from gate.mask.rules import MASKS
from gate.mask.schema import Column, Table
from gate.mask.table import TableMask

# By mask, the digests of revisions 1, 2 and so on.
DIGESTS = {
    "keep": ["3b11bcf525f4"],
    "null": ["b5ee67966856"],
    "constant": ["14e13aa29167"],
    "redact": ["35321f3aaf01"],
    "scrub": ["38408f4fbce0", "c783a899821d"],
    "json": ["c386bb223e32", "9f13b968c037"],
    "token": ["4e5471f54d8a"],
    "fake": ["9eaa201d1d84", "9e26f7a8c7f7"],
    "fpe": ["de97e10adf28", "590b5c465846"],
    "phone": ["28cbd28d5599"],
    "filename": ["b322633ba785"],
    "template": ["9026052701a5"],
    "shift": ["ad1424818c56"],
    "noise": ["f5795eb3c22f"],
    "password": ["5025bf3f7075"],
    "tsvector": ["5b5e420a2c7d"],
    "partial_name": ["e163c73b8edb"],
    "partial_ssn": ["74367f8532c1"],
    "partial_card": ["998babd13fff"],
    "partial_email": ["7a412dd94548"],
    "last_four": ["9db63f258072"],
    "year": ["161fa146d09c"],
}

TEXTS = [
    *("Dana Oak", "dana@corp.example", "224-30-8280", "4111111111111111", "+14155550132", "020 7946 0958"),
    *("1984-03-09", "AB-123", "Zq9x-Kt44", "94110", "7", "cv/dana.pdf", "", None),
]
NUMBERS = ["0", "7", "-42", "31000", "123456", "224308280", "-224308280"]
DATES = ["1984-03-09", "1985-03-09 10:00:00", "infinity"]
PROSE = [
    *("Write to dana@corp.example about 224-30-8280", "last_name: Oak", "Parcel 17 is late"),
    "Hi, this is Marisol Quintero. I live at 418 Larkspur Ave.",
]
DOCUMENTS = [
    '{"email": "d@corp.example", "dob": "1984-03-09", "n": 1.10, "to": ["at d@corp.example"]}',
    '{"field": "last_name", "old": "Oak", "note": "Call Marisol Quintero"}',
]
HASHES = [
    *(
        "$2b$04$",
        "bcrypt_sha256$$2b$04$",
        "$argon2id$v=19$m=8,t=1,p=1$",
        "pbkdf2_sha256$9$",
        "scrypt$4$s$1$1$",
    ),
    *("md5$s$", "pbkdf2:sha256:9$", "scrypt:4:1:1$", "$pbkdf2-sha512$9$", "AQAAAAEAAAAJ"),
]
TYPED = [({}, {"base": "int8"}, NUMBERS), ({}, {"base": "numeric"}, ["91000.50", "-0.07"])]
PATTERNED = ({"pattern": r"(\w+)[-@].*"}, {}, TEXTS)

# For each mask: its options, its column's facts, and values.
SAMPLES = dict.fromkeys(MASKS, (({}, {}, TEXTS),)) | {
    "constant": [({"value": "x"}, {}, TEXTS)],
    "scrub": [({}, {}, PROSE), ({}, {"unique": True}, PROSE)],
    "json": [({}, {"base": "jsonb"}, DOCUMENTS)],
    "token": [
        *(({}, {"length": length}, TEXTS) for length in (None, 11, 20)),
        *(({}, {"base": base}, TEXTS) for base in ("uuid", "bytea", "inet", "macaddr", "citext")),
    ],
    "fake": [({"kind": kind}, {"length": length}, TEXTS) for kind in fake.KINDS for length in (None, 5)],
    "fpe": [({}, {}, TEXTS), ({}, {"base": "timestamp"}, DATES), *TYPED],
    "phone": [({}, {}, TEXTS), PATTERNED],
    "template": [({"value": "{c}/{id|md5}/{id|slug}"}, {}, TEXTS)],
    "shift": [({"by": "id"}, {"base": "timestamp"}, DATES), ({"by": "id", "days": 9}, {}, TEXTS)],
    "noise": [(reach, *rest) for reach in ({"percent": 9}, {"amount": 9, "by": "id"}) for _, *rest in TYPED],
    "password": [({"value": "staging"}, {}, HASHES), ({"value": "staging"}, {}, [password.KINDS["passlib"]])],
    "tsvector": [({"from": "id"}, {"base": "tsvector"}, TEXTS)],
}


def digest(name):
    results = []
    for options, facts, values in SAMPLES[name]:
        table = Table("public", "t", (Column("id"), Column("c", **facts)), key=("id",))
        rules = {"id": Rule(mask="keep"), "c": Rule.model_validate({"mask": name} | options)}
        raw = {"id": list(map(str, range(len(values)))), "c": values}
        results.append(list((raw | TableMask(table, rules, Key("0123456789abcdef")).apply(raw))["c"]))
    return hashlib.sha256(json.dumps(results).encode()).hexdigest()[:12]


@pytest.mark.parametrize("name", MASKS)
def test_results_change_only_with_the_revision(name):
    assert (MASKS[name].revision, digest(name)) == (len(DIGESTS[name]), DIGESTS[name][-1])
