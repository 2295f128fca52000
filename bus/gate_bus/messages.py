"""What a body can be. Consumers send requests and producers send replies."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, TypeAdapter, ValidationError
from pydantic_core import to_json

from gate.errors import GateError
from gate.mask.schema import ROW_CAP, label

__all__ = ["Failure", "MaskedPage", "Note", "Query"]

Scalar = str | int | float | bool
Comparison = Literal["eq", "ne", "lt", "le", "gt", "ge"]

# Digits could look like an SSN or a card to the audit, so cursors and digests are spelt in letters.
_TO_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_TO_HEX = str.maketrans("ghijklmnop", "0123456789")
Spelt = Annotated[str, Field(pattern=r"^[a-p]{16}$")]

# The version of a round's conversation. A producer also serves every earlier one.
PROTOCOL = 2

PAGE_BYTES = 2 * 2**20  # a page ends with the row that passes this
HASHES_A_PAGE = 20_000
MOST_BUCKETS = 16384
Buckets = Annotated[int, Field(ge=1, le=MOST_BUCKETS)]


def spell(number: int) -> str:
    return f"{number % 2**64:016x}".translate(_TO_LETTERS)


def unspell(letters: str) -> int:
    return int(letters.translate(_TO_HEX), 16)


def runs(marks: Iterable[bool]) -> list[int]:
    """The lengths of the runs of true and of false in turn, so that all or none of many tables is short."""
    lengths = [len(list(run)) for _, run in groupby([True, *marks, False])]
    return [lengths[0] - 1, *lengths[1:-1]]


def marked(names: Sequence[str], lengths: Sequence[int]) -> list[str]:
    """The names whose marks were true."""
    bounds = [0, *accumulate(lengths)]
    return [name for start, end in zip(bounds[::2], bounds[1::2], strict=False) for name in names[start:end]]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Message(Strict):
    v: Literal[1] = 1

    def body(self) -> str:
        return self.model_dump_json()


class RoundMessage(Message):
    """A field at its default is left out, so a party of an earlier protocol never meets one that it lacks."""

    def body(self) -> str:
        fields = {"v": self.v, "kind": self.kind, **self.model_dump(exclude_defaults=True)}  # type: ignore[attr-defined]
        return to_json(fields).decode()


class Query(Message):
    """Asks for one page of one table."""

    kind: Literal["query"] = "query"
    entity: str
    limit: Annotated[int, Field(ge=1)] = ROW_CAP
    after: Scalar | list[Scalar] | None = None
    where: dict[str, Scalar | dict[Comparison, Scalar] | None] = {}


class Open(RoundMessage):
    """Starts a round: a conversation about one snapshot of the source."""

    kind: Literal["open"] = "open"
    protocol: Annotated[int, Field(ge=1, le=PROTOCOL)] = 1
    entities: list[str] | None = None
    cursors: dict[str, str] = {}
    # Since protocol 2:
    wants_schema: bool = False
    since: str = ""  # the last round's bookmark. With it and no cursors, the request is brief.


class Remind(Message):
    """Answers a brief request whose offers have changed: open again, with the cursors. Since protocol 2."""

    kind: Literal["remind"] = "remind"


class Read(RoundMessage):
    kind: Literal["read"] = "read"
    whole: list[str] = []
    changes: list[str] = []  # rows past the cursor, and a checksum of all keys
    check: list[str] = []  # a checksum of all rows
    keys: list[str] = []  # since protocol 2: the rows that the feed names, and the keys that have gone


class SumKeys(Message):
    """Asks for a checksum of the keys in each of so many buckets."""

    kind: Literal["sum"] = "sum"
    entity: str
    buckets: Buckets


class ListKeys(Message):
    """Asks for the hash of each key in the `wanted` buckets."""

    kind: Literal["list"] = "list"
    entity: str
    buckets: Buckets
    wanted: Annotated[list[Annotated[int, Field(ge=0, lt=MOST_BUCKETS)]], Field(max_length=MOST_BUCKETS)]


class Fetch(Message):
    """Asks for the rows that have these hashes, which the last `list` gave. Since protocol 2."""

    kind: Literal["fetch"] = "fetch"
    entity: str
    hashes: Annotated[list[Spelt], Field(max_length=HASHES_A_PAGE)]


class Describe(Message):
    """Asks for the schema's definitions, or for a hash of each part of its structure. Since protocol 2."""

    kind: Literal["describe"] = "describe"
    what: Literal["definitions", "structure"]


class Close(Message):
    kind: Literal["close"] = "close"


class Note(Message):
    """Free text, either way."""

    kind: Literal["note"] = "note"
    text: str


class Offer(Strict):
    entity: str
    columns: dict[str, str]  # name: type
    generated: list[str]
    not_null: list[str]
    key: list[str]
    # check: the changes, but the source has restarted or swapped partitions, so they may not be all
    mode: Literal["whole", "changes", "check"]
    cursor: str
    large: bool
    # Since protocol 2:
    partitions: list[str] = []
    is_ledger: bool = False  # a framework's record of its migrations
    compared: list[str] = []  # the columns that key checksums are of, where the key alone would miss a change

    def continued(self, xmin: str) -> "Offer":
        """As it is offered again in a later snapshot, if only rows have changed."""
        version, _, *digests = self.cursor.split("-")
        return self.model_copy(update={"mode": "changes", "cursor": "-".join([version, xmin, *digests])})


class SequenceState(Strict):
    name: str
    last: Spelt | None = None  # None if the producer may not read it
    is_called: bool = True


class Opened(RoundMessage):
    kind: Literal["opened"] = "opened"
    address: str
    source: list[Spelt]
    offers: list[Offer]
    # Since protocol 2:
    xmin: Spelt = spell(0)
    xmax: Spelt = spell(0)
    sequences: list[SequenceState] = []
    same_sequences: bool = False  # as at the bookmark, and so left out
    bookmark: str = ""
    has_feed: bool = False
    # If the request's bookmark holds, the tables that may have new rows. Those in `summed` may have lost
    # rows, which the total of their key checksums shows. The others are as they were.
    news: dict[str, Literal["changes", "keys"]] | None = None  # keys: the feed knows which
    summed: list[int] = []  # `runs` over the tables, sorted by name
    summed_keys: Spelt = spell(0)
    # The answer to a brief request leaves these out, with the offers:
    structure: Spelt | None = None  # a digest of what `describe` would give
    definitions: Spelt | None = None  # their digest, if the consumer wants them and the policy allows it
    warnings: list[str] = []


class MaskedPage(Message):
    """The only message that carries rows, and only the producer's reader makes one."""

    kind: Literal["rows"] = "rows"
    entity: str
    columns: list[str]
    families: list[str]
    key: list[str]
    rows: list[str]  # lines of COPY text
    more: bool = False
    after: str | list[str] | None = None  # for the query that continues this one
    source: list[Spelt] = []  # in the answer to a query, as in Opened

    @property
    def text(self) -> str:
        return "\n".join([*self.rows, ""])


class Gone(Message):
    """The masked keys of rows that were deleted since the bookmark. Since protocol 2."""

    kind: Literal["gone"] = "gone"
    entity: str
    columns: list[str]
    families: list[str]
    rows: list[str]


class Link(Strict):
    columns: list[str]
    parent: str
    parent_columns: list[str]


class TableFacts(Strict):
    """What lets rows find their place again after a rename."""

    origin: Spelt  # the table's oid in the source
    positions: dict[str, int]
    links: list[Link]


class Definition(Strict):
    """One entry of pg_dump's archive."""

    id: Spelt  # a digest of its name and text
    kind: str
    namespace: str
    name: str
    create: str
    drop: str
    needs: list[Spelt]
    table: TableFacts | None = None

    @property
    def label(self) -> str:
        return label(self.namespace or "public", self.name)

    @property
    def title(self) -> str:
        return f"{self.kind.lower()} {self.label}"


class Definitions(Message):
    kind: Literal["definitions"] = "definitions"
    items: list[Definition]


class KeyHashes(Message):
    kind: Literal["keys"] = "keys"
    hashes: list[Spelt]


class Done(RoundMessage):
    kind: Literal["done"] = "done"
    sent: dict[str, int] = {}
    key_sums: dict[str, Spelt] = {}
    row_sums: dict[str, Spelt] = {}
    bucket_sums: list[Spelt] = []
    grown: dict[str, int] = {}  # since protocol 2: for each table that was read by `keys`, the rows it gained


class Failure(Message):
    kind: Literal["error"] = "error"
    code: Literal["bad_request", "policy", "failed", "unavailable"]
    message: str


Request = Query | Open | Read | SumKeys | ListKeys | Fetch | Describe | Close | Note
Reply = Opened | Remind | MaskedPage | Gone | Definitions | KeyHashes | Done | Failure | Note


class BadMessage(GateError):
    """A body that is no message, or a request that cannot be met as it stands."""


def _kind(body: Any) -> Any:
    return body.get("kind", "query") if isinstance(body, dict) else None


_BODIES: TypeAdapter[Request | Reply] = TypeAdapter(
    Annotated[
        Annotated[Query, Tag("query")]
        | Annotated[Open, Tag("open")]
        | Annotated[Read, Tag("read")]
        | Annotated[SumKeys, Tag("sum")]
        | Annotated[ListKeys, Tag("list")]
        | Annotated[Fetch, Tag("fetch")]
        | Annotated[Describe, Tag("describe")]
        | Annotated[Definitions, Tag("definitions")]
        | Annotated[Close, Tag("close")]
        | Annotated[Note, Tag("note")]
        | Annotated[Opened, Tag("opened")]
        | Annotated[Remind, Tag("remind")]
        | Annotated[MaskedPage, Tag("rows")]
        | Annotated[Gone, Tag("gone")]
        | Annotated[KeyHashes, Tag("keys")]
        | Annotated[Done, Tag("done")]
        | Annotated[Failure, Tag("error")],
        Discriminator(_kind),
    ]
)


def parse(body: str) -> Request | Reply:
    try:
        return _BODIES.validate_json(body)
    except ValidationError as invalid:
        if any(e["loc"] == ("open", "protocol") and e["type"] == "less_than_equal" for e in invalid.errors()):
            raise BadMessage(
                f"the consumer is of a later release than this producer, whose protocol is {PROTOCOL}. "
                "Upgrade the producer."
            ) from None
        raise BadMessage(f"malformed message: {explain(invalid, skip=1)}") from None


def explain(invalid: ValidationError, skip: int = 0) -> str:
    """The places and the causes. pydantic's own text would quote the input."""
    problems = []
    for error in invalid.errors()[:5]:
        place = ".".join(map(str, error["loc"][skip:]))[:80] or "kind"
        problems.append(f"{place}: {'unknown' if 'union_tag' in error['type'] else error['msg']}")
    return "; ".join(problems)
