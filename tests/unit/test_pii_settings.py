import copy
import pickle

import pytest

from gate.config.load import parse_config
from gate.config.model import PII_CHECKS, Pattern, Pii
from gate.detect.values import Detector
from gate.errors import ConfigError, GateError
from gate.redact import redact
from gate.yaml_file import YamlFile


def from_file(entries):
    return parse_config(YamlFile("config.yaml", f"pii: {{{entries}}}".encode())).pii


def found(text, **settings):
    return [text[match.start : match.end] for match in Detector.for_settings(Pii(**settings)).find(text)]


def test_every_field_has_a_check():
    assert tuple(PII_CHECKS) == Pii._fields


@pytest.mark.parametrize("given", [{"Badge"}, [" badge ", ""], ("BADGE",), "Badge", frozenset({"badge"})])
def test_a_column_list_is_read_as_the_file_reads_it(given):
    assert Pii(column_denylist=given) == from_file("column_denylist: [Badge]")
    assert "B17" not in redact('{"badge": "B17"}', pii=Pii(column_denylist=given)).text


def test_a_choice_ignores_case():
    with pytest.raises(GateError, match="query refused"):
        redact("", sql=["select email from users"], pii=Pii(action="Reject"))


def test_patterns_come_as_triples_or_as_in_the_file():
    expected = from_file("patterns: {staff: {regex: 'S\\d', confidence: 1}}")
    assert expected.patterns == (Pattern("staff", r"S\d", 1.0),)
    assert Pii(patterns=[("staff", r"S\d", 1)]) == expected
    assert Pii(patterns={"staff": {"regex": r"S\d", "confidence": 1}}) == expected


def test_it_is_still_a_tuple_that_takes_positions_and_none():
    pii = Pii(["A"], [], "warn", include_summary=0, hash_salt=None)
    assert pii[:3] == ({"a"}, frozenset(), "warn")
    assert (pii.include_summary, pii.hash_salt) == (False, "")
    assert pickle.loads(pickle.dumps(pii)) == copy.deepcopy(pii) == pii
    assert pii._replace(action="REJECT").action == "reject"


@pytest.mark.parametrize(
    ("key", "value", "spelt", "problem"),
    [
        ("action", "rejcet", "rejcet", "Did you mean 'reject'"),
        ("confidence_threshold", 80, "80", "from 0 to 1"),
        ("names_in_text", "maybe", "maybe", "true or false"),
        ("column_allowlist", [["a"]], "[[a]]", "must be text"),
        ("type_allowlist", ["ips"], "[ips]", "Did you mean 'ip'"),
        ("type_allowlist", ["cell"], "[cell]", "cannot be 'cell'"),
        ("value_allowlist", ["10.0.0.0/33"], "[10.0.0.0/33]", "address range"),
        ("value_allowlist", ["private-ip"], "[private-ip]", "Did you mean 'private_ips'"),
        ("patterns", [("x", "(", 1)], "{x: {regex: '(', confidence: 1}}", "not a valid RE2"),
        ("patterns", [("x", "a")], "{x: {regex: a}}", "a confidence"),
    ],
)
def test_a_program_and_a_file_are_refused_alike(key, value, spelt, problem):
    attempts = (
        lambda: Pii(**{key: value}),
        lambda: Pii()._replace(**{key: value}),
        lambda: from_file(f"{key}: {spelt}"),
    )
    for attempt in attempts:
        with pytest.raises(ConfigError, match=f"pii.{key}.*{problem}"):
            attempt()


def test_private_addresses_can_be_exempted():
    text = "10.1.2.3 172.31.0.9 192.168.1.1 fd12:3456::1 ::ffff:10.0.0.7 172.32.0.1 8.8.8.8"
    assert len(found(text)) == 7
    assert found(text, value_allowlist=["private_ips"]) == ["172.32.0.1", "8.8.8.8"]
    assert found("8.8.8.8 8.8.9.8", value_allowlist=["8.8.8.0/24"]) == ["8.8.9.8"]


def test_a_value_or_a_domain_is_exempted_whole():
    text = "Help@Shop.test help%40shop.test xhelp@shop.test a@corp.test a@corp.test.evil.test a@x.corp.test"
    assert (
        found(text, value_allowlist=["help@shop.test", "@corp.test"]) == text.split()[2:3] + text.split()[4:]
    )


def test_an_exempt_type_shields_nothing_that_overlaps_it():
    assert found("a@corp.test 8.8.8.8", type_allowlist=["IP"]) == ["a@corp.test"]
    assert found("219-09-9999@corp.test", type_allowlist=["email"]) == ["219-09-9999"]


def test_a_value_is_exempt_from_the_users_own_pattern():
    assert found("S1 S2", patterns=[("staff", r"S\d", 1)], value_allowlist=["S1"]) == ["S2"]
