from decimal import Decimal

import pytest

from gate.errors import ConfigError
from gate.mask.policy import Policy
from gate.mask.subset import Pick
from gate.yaml_file import YamlFile


def parse(text):
    return Policy.parse(YamlFile("policy.yaml", f"tables: {{}}\n{text}".encode()))


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("{percent: 5}", Pick(percent=5)),
        ("{percent: 0.5%}", Pick(percent=Decimal("0.5"))),
        ("{where: tenant_id = 7, strict: yes}", Pick(where="tenant_id = 7", strict=True)),
        ("{where: false}", Pick(where="false")),
        ("Whole", "whole"),
        ("needed", "needed"),
    ],
)
def test_entries(entry, expected):
    assert parse(f"subset:\n  customers: {entry}").subset == {"customers": expected}


def test_sections_that_hold_only_comments_are_empty():
    policy = parse("subset:\n  # a: whole\nreferences:\n  # a.b: c.d")
    assert (policy.subset, policy.references) == ({}, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("subset:\n  a: {percent: 101}", "a.percent: Input should be less than or equal to 100"),
        ("subset:\n  a: {percent: nan}", "a.percent: Input should be a finite number"),
        ("subset:\n  a: {strict: true}", "a: an entry needs 'where' or 'percent'"),
        ("subset:\n  a: {percent: 5, where: }", "a.where: it is empty"),
        ("subset:\n  a: {percent: 5, were: x}", "unknown key 'were'. Did you mean 'where'?"),
        ("subset:\n  a: {where: id IN (1, 2)}", "a: YAML ends the condition at its first comma. Put it in"),
        ("subset:\n  a: id = 7", 'a: write {where: "CONDITION"}, {percent: NUMBER}, whole or needed'),
        ("subset:\n  a:", "a: write {where"),
        ("references:\n  a.b:", "a.b: write table.column, or {by: TYPE_COLUMN"),
        ("references:\n  a.b: {to: {X: c.d}}", "a.b: write table.column, or {by: TYPE_COLUMN"),
        ("references:\n  a.b: {by: t, to: {X: c.d}, too: 1}", "unknown key 'too'. Did you mean 'to'?"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(text, message):
    with pytest.raises(ConfigError) as refusal:
        parse(text)
    assert str(refusal.value).startswith(f"policy.yaml:3: {message}")
