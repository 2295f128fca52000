"""An application's database, copied as a new user would: with `gate copy` and an unedited draft."""

import re
from unicodedata import normalize

import yaml

from tests.apps.applications import pg_dump, psql
from tests.rig import GRANT_ALL_SCHEMAS, rows

PASSWORD = "staging"
MOST_REVIEWED = 0.08  # of the columns: nobody reads more


class Copy:
    """Making one fills `rig.source`, which gate may only read. `url` is the empty target, as its owner."""

    def __init__(self, application, rig, gate):
        self.application, self.rig, self._gate = application, rig, gate
        dump = application.filled(rig.database)
        rig.source, rig.bus, rig.target = rig.database(), rig.database(), rig.database(rig.consumer)
        psql(rig.source, f"{dump};\n{GRANT_ALL_SCHEMAS.format(rig.producer)}")
        rows(rig.source, f"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {rig.producer}")
        self.url = rig.url(rig.consumer, rig.target)
        self.environment = {
            "GATE_SOURCE_URL": rig.url(rig.producer, rig.source),
            "GATE_TARGET_URL": self.url,
            "GATE_BUS_URL": rig.bus,  # a throwaway one would be gone before `leaks` reads it
            "GATE_POLICY": str(rig.policy),
            "GATE_MASK_KEY": rig.key,
        }

    def gate(self, *arguments):
        done = self._gate(*arguments, env=self.environment, timeout=900)
        assert done.returncode == 0, f"gate {arguments[0]}:\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def make_and_search(self, subtests):
        """One command drafts the policy, copies and audits."""
        assert "Clean: no leak found." in self.gate("copy")
        with subtests.test("no person is in the target or on the wire"):
            assert len(self.planted()) > 3 * len(self.application.people)
            assert self.leaks() == []
        with subtests.test("little is left to review"):
            assert self.share_to_review() <= MOST_REVIEWED

    def draft(self):
        self.rig.policy.write_text(self.gate("policy", "init"))

    def share_to_review(self):
        text = self.rig.policy.read_text()
        tables = yaml.load(text, yaml.BaseLoader)["tables"].values()
        columns = sum(len(rules) for rules in tables if rules != "skip")
        return len(re.findall(r"^ +[^#\s].*# REVIEW", text, re.MULTILINE)) / columns

    def edit_policy(self, **settings):
        """Adds the one rule for passwords, and any further top-level `settings`."""
        policy = yaml.load(self.rig.policy.read_text(), _Words) | settings
        table, column = self.application.password_column
        policy["tables"][table][column] = {"mask": "password", "value": PASSWORD}
        self.rig.policy.write_text(yaml.safe_dump(policy, sort_keys=False))

    def leaks(self):
        """Each value of the application's people that is in the target or on the wire, with where."""
        dump = pg_dump(self.rig.target, "--data-only")
        places = {part.split()[0]: part for part in dump.split("\nCOPY ")[1:]} | {"wire": self.rig.wire()}
        return self._find(places)

    def planted(self):
        """The same search in the source, to show that it can find them."""
        return self._find({"source": pg_dump(self.rig.source, "--data-only")})

    def _find(self, places):
        values = {value: _squeezed(value) for who in self.application.people for value in _spellings(who)}
        texts = {place: _squeezed(text) for place, text in places.items()}
        return sorted((place, value) for value in values for place in texts if values[value] in texts[place])


class _Words(yaml.SafeLoader):
    """In a policy, `null` names a mask."""


_Words.add_constructor("tag:yaml.org,2002:null", _Words.construct_scalar)


def _spellings(who):
    names = [f"{who['first']} {who['last']}", f"{who['last']} {who['first']}"]
    return [*names, who["login"], who["email"], who["street"], who["phone"][2:], *who["secrets"]]


def _squeezed(text):
    """Only letters and digits, so that a slug, a file name or markup hides nothing. Rows stay apart."""
    plain = normalize("NFKD", re.sub(r"</?\w+>", "", text)).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9\n]", "", plain.lower())
