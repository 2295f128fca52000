"""What `policy check` says about a bad subset or reference, and `policy preview` about a surprising one."""

import pytest

from gate.errors import ConfigError
from gate_bus.sync.producer.subset.explain import shares
from tests.rig import rows
from tests.subsets import SHOP, SHOP_ROWS, STRICT_TENANT, TENANT, checked, set_up, write_policy

EXTRA = """
CREATE TABLE notes (id int PRIMARY KEY, about text, kind text, day date, tags int[]);
CREATE SEQUENCE counter"""
CONDITIONS = {
    "tenat = 7": 'names a column that does not exist. Perhaps you meant to reference the column "customers.tenant"',
    'email = "ann@corp.example"': "names a column that does not exist. Text takes single quotes",
    "tenant = ": "is not valid SQL",
    "true) OR (true": "is not valid SQL",
    "true LIMIT 1": "is not valid SQL",
    "true; DELETE FROM gifts": "is not valid SQL",
    "tenant = 7;": "must be only what follows WHERE",
    "WHERE tenant = 7": "must be only what follows WHERE",
    "tenant": "is not true or false",
    "email = 7": "uses a function or an operator that does not fit",
    "email::int > 0": "meets a value that it cannot work with",
    "id IN (TABLE nowhere)": "names a table that does not exist",
    "nextval('counter') > 0": "calls a function that writes",
    "EXISTS (TABLE pg_authid)": "reads something that the producer's role may not",
}
ENTRIES = {
    "subset:\n  customer: {percent: 5}": "the source has no table customer. Did you mean 'customers'?",
    "subset:\n  public.customers: whole": "the source has no table public.customers. Did you mean 'customers'?",
    "references:\n  note.id: orders.id": "the source has no table note. Did you mean 'notes'?",
    "references:\n  notes.id: orders": "'orders' is not table.column.",
    "references:\n  notes.abut: orders.id": "notes has no column abut. Did you mean 'about'?",
    "references:\n  notes.(id, about): orders.id": "the two ends of notes.(id, about) have different numbers",
    "references:\n  notes.id: notes.id": "notes.id refers to itself.",
    "references:\n  notes.tags: orders.id": "notes.tags is an array",
    "references:\n  notes.day: orders.id": "notes.day refers to orders.id, but their types (date and integer) cannot",
    "references:\n  notes.id: {by: knd, to: {A: orders.id}}": "notes has no column knd. Did you mean 'kind'?",
}


@pytest.fixture
def shop(rig):
    set_up(rig, f"{SHOP};{EXTRA}", SHOP_ROWS, "")
    rows(rig.source, f"GRANT USAGE ON counter TO {rig.producer}")
    return rig


def problems(rig, sections, masks=None):
    write_policy(rig, sections, masks)
    with pytest.raises(ConfigError) as refusal, checked(rig):
        pass
    return [problem.removeprefix(f"{rig.policy}:") for problem in refusal.value.problems]


def test_a_bad_condition_is_named_with_its_line_and_no_value(shop):
    for condition, cause in CONDITIONS.items():
        [problem] = problems(shop, f"subset:\n  customers:\n    where: |\n      {condition}")
        assert problem.startswith(f"3: the condition on customers {cause}"), condition
        assert "corp.example" not in problem


def test_a_bad_entry_or_reference_is_named_with_its_line(shop):
    for sections, cause in ENTRIES.items():
        [problem] = problems(shop, sections)
        assert problem.startswith(f"2: {cause}")
    assert problems(shop, "subset: {notes: whole}", {"notes": "skip"})[0].startswith("1: notes is skipped")
    shop.key = None
    assert problems(shop, "subset: {notes: {percent: 5}}", {})[0].startswith(
        "1: 'percent' needs the mask key"
    )


def test_both_ends_of_a_reference_need_the_same_mask(shop):
    for end in ("customers.email", "{by: kind, to: {Customer: customers.email}}"):
        [problem] = problems(shop, f"references: {{notes.about: {end}}}")
        assert "notes.about refers to customers.email, but their masks differ ('keep', 'token')" in problem
    [problem] = problems(
        shop, "references: {notes.about: gifts.id}", {"notes.about": "fpe", "gifts.id": "fpe"}
    )
    assert "a mask treats their types (text and integer) differently" in problem
    sections = "references: {notes.about: {by: kind, to: {C: customers.email}}}\nunless: {customers: id = 1}"
    [problem] = problems(shop, sections, {"notes.about": "token", "customers.email": "token"})
    assert "'unless' would spare one end and not the other" in problem


def test_a_table_that_inherits_from_a_cut_one_needs_a_decision(rig):
    schema = "CREATE TABLE users (id int); CREATE TABLE admins () INHERITS (users)"
    set_up(rig, schema, "", "")
    [problem] = problems(rig, "subset: {users: {where: id = 1}}")
    assert "admins inherits from users, which the subset cuts, but would cross whole" in problem
    write_policy(rig, "subset: {users: {where: id = 1}, admins: {where: id = 1}}")
    with checked(rig) as source:
        assert source.subset.plan.cut == {"users", "admins"}


def test_a_table_that_a_skipped_one_cuts_off_needs_a_decision(shop):
    schema = "CREATE TABLE refunds (line int REFERENCES lines)"
    rows(shop.source, f"{schema}; GRANT SELECT ON refunds TO {shop.producer}")
    masks = {"orders": "skip", "lines": "skip", "refunds.line": "null"}
    [problem] = problems(shop, TENANT, masks)
    assert "refunds descends from a picked table only through lines, which is skipped" in problem
    write_policy(shop, "subset: {customers: {where: tenant = 7}, refunds: whole}", masks)
    with checked(shop) as source:
        assert "refunds" not in source.subset.plan.cut


def explained(rig, sections):
    write_policy(rig, sections)
    with checked(rig) as source:
        return shares(source.subset)


def test_each_table_has_its_share_and_the_reason(shop):
    assert explained(shop, "") == {}
    found = explained(shop, TENANT)
    assert found["customers"] == (4, 5, "2 picked, 1 needed by gifts.giver, 1 needed by customers.referrer.")
    assert found["orders"] == (3, 6, "3 belonging to customers by customer.")
    assert found["products"].why.startswith("Whole: it descends from no picked table. The entry 'needed'")
    assert found["notes"] == (0, 0, "It is empty in the source.")
    found = explained(shop, STRICT_TENANT)
    assert found["customers"].why.endswith("'strict' sets customers.referrer to NULL in 1.")
    assert found["gifts"].why.endswith("'strict' keeps 1 more out, as gifts.giver cannot be NULL.")


def test_an_empty_or_nearly_whole_table_is_explained(shop):
    found = explained(shop, "subset: {customers: {where: tenant = 1}}")
    assert found["customers"].why == "Empty: no row meets its entry, and no kept row needs one."
    assert found["orders"].why == "Empty: no row belongs to a chosen row by orders.customer."
    found = explained(shop, "subset: {customers: {where: tenant = 7}, orders: {where: id = 30}}")
    assert found["orders"].why.startswith("Empty: 1 meet its entry, but none belongs to a chosen row")
    found = explained(shop, "subset: {customers: {where: id = 2}, gifts: whole}")
    assert found["customers"].why.startswith("Nearly whole: ")
    assert found["customers"].why.endswith("To keep fewer, narrow gifts with an entry, or use 'strict'.")
    rows(shop.source, "UPDATE orders SET customer = NULL")
    assert "no row refers to anything by orders.customer" in explained(shop, TENANT)["orders"].why
