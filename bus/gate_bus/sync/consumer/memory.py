"""What the target remembers of its last round, so that the next one moves and reads only what changed."""

import json
from collections.abc import Mapping, Sequence
from hashlib import blake2b

from pydantic import BaseModel

from gate_bus.messages import Offer, Opened, SequenceState
from gate_bus.postgres import migrate
from gate_bus.postgres.connection import Connection
from gate_sql import queries

SQL = queries("target")


class Offered(BaseModel):
    """The part of `Opened` that the answer to a brief request leaves out."""

    offers: list[Offer] = []
    definitions: str | None = None
    structure: str | None = None
    warnings: list[str] = []


class TableState(BaseModel):
    key_sum: str  # as the source had it
    seal: str | None


class LedgerVerdict(BaseModel):
    """Why empty ledgers stayed so."""

    facts: str  # a digest of their names and of both ends' structures
    lacks_schema: bool  # or else the source's were empty too


class Standing(BaseModel):
    bookmark: str = ""
    cursors: dict[str, str] = {}
    sequences: list[SequenceState] = []
    tables: dict[str, TableState] = {}
    ledgers: LedgerVerdict | None = None


class Memory:
    """Only a shortcut. It counts for nothing unless the cursors are as that round left them."""

    def __init__(self, connection: Connection, tables: Sequence[str] | None) -> None:
        self._connection = connection
        self._scope = blake2b(json.dumps(tables and sorted(tables)).encode(), digest_size=8).hexdigest()
        self._offered, self._is_offered_saved = Offered(), False
        self.last = Standing()

    def recall(self, cursors: Mapping[str, str]) -> None:
        if migrate.version(self._connection, "gate") < 2:
            return
        for offered, standing in self._connection.execute(SQL["last_round"], [self._scope]):
            last = Standing.model_validate_json(standing)
            if last.cursors.items() <= cursors.items():
                self._offered, self.last = Offered.model_validate_json(offered), last

    def complete(self, opened: Opened, was_brief: bool) -> Opened:
        """With all that the producer left out because this end has it."""
        if opened.same_sequences:
            opened = opened.model_copy(update={"sequences": self.last.sequences})
        self._is_offered_saved = was_brief
        if not was_brief:
            self._offered = Offered(**{name: getattr(opened, name) for name in Offered.model_fields})
            return opened
        offers = [offer.continued(opened.xmin) for offer in self._offered.offers]
        return opened.model_copy(update=dict(self._offered, offers=offers))

    def save(self, standing: Standing) -> None:
        values = {"scope": self._scope, "standing": standing.model_dump_json()}
        if self._is_offered_saved:
            self._connection.execute(SQL["advance_round"], values)
        else:
            self._connection.execute(SQL["save_round"], values | {"offered": self._offered.model_dump_json()})
