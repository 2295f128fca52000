"""`gate copy`."""

import argparse
import os
import secrets
import signal
from dataclasses import asdict, replace
from pathlib import Path

from gate.cli.parsing import command_parser
from gate.errors import GateError, JobError
from gate.files import write_atomic
from gate.mask.key import Key
from gate.mask.policy import Policy
from gate_bus import upkeep
from gate_bus.cli import options
from gate_bus.cli.key import key_beside, mask_secret
from gate_bus.cli.outcome import show
from gate_bus.cli.policy import note_doubts
from gate_bus.cli.sync import add_sync_flags, consumer_of, run_rounds
from gate_bus.cli.verify_wire import audit_lines, audit_summary
from gate_bus.copying import output
from gate_bus.copying.backstage import Order, backstage
from gate_bus.draft.draft import draft
from gate_bus.draft.draft_text import draft_text
from gate_bus.draft.review import review
from gate_bus.postgres import migrate
from gate_bus.postgres.connection import connect
from gate_bus.postgres.errors import database_errors
from gate_bus.sync.consumer.sync import Outcome
from gate_bus.verify import Report, verify_wire

POLICY = "gate-policy.yaml"


def copy(argv: list[str]) -> int:
    args = _parse(argv)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    policy = Path(args.policy or POLICY)
    key_file = key_beside(str(policy))
    if args.output:
        output.check_destination(
            args.output, policy, key_file, Path(os.environ.get("GATE_MASK_KEY_FILE", ""))
        )
    consumer = consumer_of(args)
    with connect(args.source, "source") as source:  # the producer would not say why it cannot connect
        version = source.info.server_version // 10_000
    is_first = not args.target or not _has_synced(args.target)
    secret = mask_secret(str(policy)) or _new_secret(key_file, is_first)
    _ensure_policy(policy, args.source, secret, is_first)

    feed_log = options.note if args.feed else None
    order = Order(args.source, version, str(policy), secret, args.bus, args.target, args.jobs, feed_log)
    with backstage(order) as stage:
        audit = Audit(stage.bus, args.source, str(policy), args.jobs, args.json)

        def finish(outcome: Outcome, only_news: bool) -> None:
            if args.output:
                output.write_dump(stage.target, args.output)
                options.note(f"wrote {args.output}. Load it into an empty database with psql.")
            show(outcome, args.json, only_news, audit.facts(), audit.summary())
            if not args.bus:
                upkeep.discard_settled(stage.bus)

        consumer = replace(consumer, target_url=stage.target, bus_url=stage.bus, producer=stage.producer)
        run_rounds(replace(consumer, before_commit=audit.run), args, finish)
    return 0


class Audit:
    """Of each round's messages, before the target commits."""

    def __init__(self, bus: str, source: str, policy: str, jobs: int, as_json: bool) -> None:
        self._bus, self._source, self._policy, self._as_json = bus, source, policy, as_json
        self._jobs = jobs
        self._report: Report | None = None

    def run(self, outcome: Outcome) -> None:
        self._report = None
        if not outcome.created and not any(moved.rows for moved in outcome.values()):
            return  # no value crossed, and an audit would read the whole source
        options.note("auditing what crossed")
        self._report = verify_wire(
            self._bus,
            source=self._source,
            policy=self._policy,
            messages=outcome.messages,
            jobs=self._jobs,
        )
        if not self._report.clean:
            options.show(self.facts(), audit_lines(self._report), self._as_json)
            raise JobError(
                "the audit found a leak, so nothing was written. 'gate policy preview' "
                "shows the rule that would mend it."
            )

    def facts(self) -> dict[str, object]:
        return {"audit": self._report and {"clean": self._report.clean, **asdict(self._report)}}

    def summary(self) -> list[str]:
        return audit_summary(self._report) if self._report else []


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = command_parser(
        "copy",
        example="gate copy --source postgresql://reader@db/shop --target postgresql:///staging\n"
        "gate copy --source postgresql://reader@db/shop --output masked.sql",
    )
    options.add(parser, "source")
    options.add(parser, "target", "policy", "bus", required=False)
    usual_target = parser.get_default("target")
    parser.set_defaults(target=None)
    parser.add_argument("--output", metavar="FILE", type=Path, help="write a dump for psql, not to a target")
    options.add_jobs(parser)
    options.add_feed(parser)
    add_sync_flags(parser)
    args: argparse.Namespace = parser.parse_args(argv)
    if not args.output:
        args.target = args.target or usual_target or parser.error("give --target URL or --output FILE")
    elif args.target or args.follow or args.keep_local:
        parser.error("--output cannot be used with --target, --follow or --keep-local")
    if args.feed and not args.follow:
        parser.error("--feed needs --follow, since it knows only of changes made while gate runs")
    return args


def _has_synced(target: str) -> bool:
    with connect(target, "target") as connection, database_errors("target", GateError):
        return bool(migrate.version(connection, "gate"))


def _new_secret(path: Path, is_first: bool) -> str:
    if not is_first:
        raise GateError(
            f"the target has been synced before, but {path} is missing, and a new key would change every "
            "masked value. Run this where that file is, or set GATE_MASK_KEY_FILE."
        )
    secret = secrets.token_hex(32)
    write_atomic(path, secret + "\n", mode=0o600)
    options.note(f"made the mask key {path}. Keep it secret: out of git, and away from agents.")
    return secret


def _ensure_policy(path: Path, source: str, secret: str, is_first: bool) -> None:
    if path.exists():
        Policy.load(str(path))
    elif is_first:
        options.note("drafting a policy")
        drafted = draft(source, "keyed", Key(secret))
        write_atomic(path, draft_text(drafted) + "\n")
        options.note(f"saved the draft as {path}. It is a guess: read it, above all the lines marked REVIEW.")
        note_doubts(review(drafted.tables))
    else:
        raise GateError(
            f"the target has been synced before, but {path} is missing, and a draft would lack your edits. "
            "Name the policy with --policy, or draft one with 'gate policy init'."
        )
