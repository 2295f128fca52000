"""What surrounds an audit: the target, the page for a reviewer, skipping, pruning and several processes."""

import hashlib
import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

from gate.errors import GateError
from gate_bus import upkeep
from gate_bus.verify import raw_rows, verify_wire, wire, workers
from tests.rig import rows

SCHEMA = """CREATE TABLE people (id int PRIMARY KEY, full_name text);
CREATE TABLE "<b>notes" (id int PRIMARY KEY, "<script>x</script>" text); CREATE TABLE old (line text)"""
DATA = """INSERT INTO people VALUES (1, 'Priya Raghunathan');
INSERT INTO "<b>notes" VALUES (1, 'for Priya Raghunathan')"""
LEAKY = """tables:
  people: {id: keep, full_name: {mask: fake, kind: full_name}}
  <b>notes: {id: keep, <script>x</script>: keep}
  old: skip"""
MENDED = LEAKY.replace("</script>: keep", "</script>: {mask: constant, value: hush}")
PLACE = "<b>notes.<script>x</script>"
PLAIN_QUERY = """SELECT count(*) FROM mq.messages
WHERE body::text ~ '[0-9]{3}-[0-9]{2}-[0-9]{4}' OR body::text ~ '[0-9]{16}'"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags |= {tag, *(name for name, _ in attrs)}

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def leaky(rig):
    rig.set_up(SCHEMA, DATA, LEAKY).sync()
    return rig


def flags(rig):
    return "--bus", rig.bus, "--source", rig.source, "--policy", rig.policy


def audit(rig, **settings):
    return verify_wire(rig.bus, source=rig.source, policy=str(rig.policy), **settings)


def test_the_page_and_the_json_hold_the_facts_as_text_and_no_value(leaky, gate, tmp_path):
    auditor = leaky.role()
    upkeep.initialise(leaky.bus, {auditor: "auditor"})
    login = ["--bus", leaky.url(auditor, leaky.bus), "--source", leaky.url(leaky.producer, leaky.source)]
    done = gate("verify-wire", *login, "--policy", leaky.policy, "--json", "--report", "page.html")
    facts, text = json.loads(done.stdout), (tmp_path / "page.html").read_text()
    page = Page(text)
    assert done.returncode == 1 and not facts["clean"] and facts["recorded"]
    assert facts["policy_digest"] == hashlib.sha256(leaky.policy.read_bytes()).hexdigest()
    assert [c["mask"] for c in facts["columns"]] == ["keep", "keep", "skip", "keep", "fake full_name"]
    told = [facts["started_at"], facts["policy_digest"], *facts["databases"].values(), PLACE, "Not clean."]
    told += [*facts["checked"], *facts["not_checked"], *(column["checked"] for column in facts["columns"])]
    assert facts["databases"].keys() == {"bus", "source"} and set(told) <= set(page.texts)
    assert page.tags.isdisjoint({"script", "b", "src", "href", "link", "img"})
    assert not any(word in text + done.stdout for word in ("Priya", "Raghunathan", "secret-"))
    released = (
        "messages bytes rows audit_query excuses source_values methods kept findings pruned last_pruned"
    )
    assert facts.keys() >= set(released.split())

    for bad in ("nowhere/page.html", leaky.policy, "."):
        assert gate("verify-wire", *flags(leaky), "--report", bad).returncode == 2
    assert leaky.policy.read_text() == LEAKY


def test_a_leak_is_pruned_on_record_and_the_target_is_audited_apart(leaky, gate):
    assert "No message is flagged" in gate("bus", "prune", "--bus", leaky.bus, "--leaks").stdout
    [finding] = leaky.audit().findings
    verify_wire(leaky.bus)  # sees no name, and must not clear the message
    upkeep.prune(leaky.bus)
    assert (finding.message,) in rows(leaky.bus, "SELECT id FROM mq.messages")
    refused = gate("bus", "prune", "--bus", leaky.url(leaky.consumer, leaky.bus), "--leaks")
    assert refused.returncode == 2 and "owner" in refused.stderr

    pruned = gate("bus", "prune", "--bus", leaky.bus, "--leaks").stdout
    assert "Pruned 1 " in pruned and PLACE in pruned and "Priya" not in leaky.wire()
    in_target = gate("verify-wire", *flags(leaky), "--target", env={"GATE_TARGET_URL": leaky.target})
    assert in_target.returncode == 1 and f"LEAK in the target at {PLACE}: full name" in in_target.stdout

    leaky.policy.write_text(MENDED)
    leaky.sync()
    done = gate("verify-wire", *flags(leaky), "--target", leaky.target)
    assert done.returncode == 0 and f"1 message, {PLACE}" in done.stdout
    assert "hush" not in repr(leaky.audit())


def test_the_target_is_read_whole_also_where_the_policy_does_not_reach(leaky, gate):
    leaky.policy.write_text(MENDED)
    leaky.sync()
    rows(
        leaky.target,
        """INSERT INTO old VALUES ('Raghunathan, Priya'); CREATE TABLE mine AS SELECT 'dana@corp.example' AS x;
        CREATE MATERIALIZED VIEW stale AS SELECT ARRAY['priya.raghunathan'] AS y""",
    )
    settings = {"source": leaky.source, "policy": str(leaky.policy)}
    report = verify_wire(None, target=leaky.target, **settings)
    assert {(f.where, f.place) for f in report.findings} == {
        ("target", p) for p in ("old.line", "mine.x", "stale.y")
    }
    report = verify_wire(None, target=leaky.url(leaky.consumer, leaky.target), **settings)
    assert "Tables of the target that the role cannot read: mine, stale." in report.not_checked
    with pytest.raises(GateError, match="closed to role"):
        verify_wire(None, target=leaky.url(leaky.producer, leaky.target), **settings)
    unasked = gate("verify-wire", "--bus", leaky.bus, env={"GATE_TARGET_URL": leaky.target})
    assert unasked.returncode == 0 and "What the target holds" in unasked.stdout
    assert gate("verify-wire").returncode == gate("verify-wire", "--target").returncode == 2


def test_a_skipped_table_that_cannot_be_read_is_named(leaky):
    rows(leaky.source, f"REVOKE SELECT ON old FROM {leaky.producer}")
    report = verify_wire(leaky.bus, source=leaky.url(leaky.producer, leaky.source), policy=str(leaky.policy))
    assert "Values of skipped tables that the role cannot read: old." in report.not_checked


def test_only_what_an_audit_as_strong_passed_is_skipped(leaky):
    total = verify_wire(leaky.bus).messages
    assert audit(leaky, skip_passed=True).messages == total
    again = audit(leaky, skip_passed=True)
    assert (again.messages, again.skipped, again.clean) == (1, total - 1, False)
    assert verify_wire(leaky.bus, skip_passed=True).skipped == total - 1
    leaky.policy.write_text(f"{LEAKY}\n# changed")
    assert audit(leaky, skip_passed=True).skipped == 0


def test_one_round_is_audited_by_its_ids(leaky):
    [(last,)] = rows(leaky.bus, "SELECT max(id) FROM mq.messages")
    leaky.policy.write_text(MENDED)
    leaky.sync()
    assert audit(leaky, messages=range(last + 1, 10**9)).clean
    assert rows(leaky.bus, "SELECT min(id) FROM mq.messages WHERE audited_at IS NOT NULL") == [(last + 1,)]
    assert not audit(leaky, messages=range(last + 1)).clean
    with pytest.raises(GateError, match="no message from"):
        audit(leaky, messages=range(10**9, 10**9 + 5))


def test_a_bus_of_the_first_version_works_until_a_feature_needs_more(rig, gate):
    rig.set_up(SCHEMA, DATA, LEAKY)
    rig.bus = rig.database()
    rows(rig.bus, (Path(__file__).parents[1] / "formats/bus-v1.sql").read_text())
    rows(rig.bus, "DELETE FROM mq.messages")
    for login, side in ((rig.producer, "producer"), (rig.consumer, "consumer")):
        rows(rig.bus, "INSERT INTO mq.members VALUES (%s, %s)", [login, side])
        rows(
            rig.bus,
            f"GRANT USAGE ON SCHEMA mq TO {login}; GRANT SELECT ON mq.messages, mq.version TO {login}",
        )
    rig.sync()
    assert rig.audit().recorded and upkeep.prune(rig.bus)["pruned"] > 0
    for command in (["verify-wire", "--skip-passed"], ["bus", "prune", "--leaks"]):
        done = gate(*command, "--bus", rig.bus)
        assert done.returncode == 2 and "gate bus init" in done.stderr

    rows(rig.bus, "CREATE PUBLICATION everything FOR ALL TABLES")
    assert upkeep.initialise(rig.bus, {})["applied"] >= 1
    assert not rig.audit().clean and upkeep.prune(rig.bus, leaks=True)["pruned"] == 1
    keyless = "SELECT tablename FROM pg_tables WHERE schemaname = 'mq' AND NOT hasindexes"
    assert rows(rig.bus, keyless) == []


def test_several_processes_find_what_one_does(rig, monkeypatch):
    rig.set_up(
        "CREATE TABLE people (id int PRIMARY KEY, full_name text, email text, note text, ratio text)",
        """INSERT INTO people SELECT n, 'Priya ' || initcap(translate(md5(n::text), '0123456789', 'ghijklmnop')::char(9)),
            n || '@corp.test', 'fine', '0.1234567890123456' FROM generate_series(1, 3000) n;
        UPDATE people SET note = full_name || ' ' || md5(email) WHERE id % 500 = 1""",
        "page_rows: 500\ntables: {people: {id: keep, full_name: token, email: token, note: keep, ratio: keep}}",
    ).sync()
    alone = audit(rig, target=rig.target)
    for module in (workers, raw_rows, wire):
        monkeypatch.setattr(module, "TASK_BYTES", 2**15)
    shared = audit(rig, target=rig.target, jobs=2)
    assert shared.findings == alone.findings and sum(finding.count for finding in alone.findings) == 6 * 2 * 2
    assert (shared.rows, shared.target_rows, shared.source_values) == (3000, 3000, 6000)
    assert [(shared.audit_query,)] == rows(rig.bus, PLAIN_QUERY) == [(6,)]
