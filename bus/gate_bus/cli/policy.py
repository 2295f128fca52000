"""`gate policy`."""

from gate.cli.parsing import Parser, command_parser
from gate.errors import ConfigError
from gate.mask.policy import Policy
from gate_bus.cli import options, preview
from gate_bus.cli.key import mask_key
from gate_bus.draft.candidates import Style
from gate_bus.draft.draft import draft
from gate_bus.draft.draft_text import draft_text
from gate_bus.draft.review import Review, review
from gate_bus.draft.update import update
from gate_bus.sync.producer.source import open_source

SHOWN_DOUBTS = 10  # the file lists them all


def policy(argv: list[str]) -> int:
    example = "gate policy init --source postgresql://reader@db/shop > policy.yaml"
    parser = command_parser("policy", example=example)
    init = parser.action("init", "Draft a policy on stdout", example=example)
    options.add(init, "source")
    _style_flag(init)
    check = parser.action(
        "check",
        "List every problem of a policy",
        example="gate policy check --source $URL --policy policy.yaml",
    )
    options.add(check, "source", "policy")
    check.json_flag()
    renew = parser.action(
        "update",
        "Draft rules for new tables and columns, and retire those of dropped ones, in place",
        example="gate policy update --source $URL --policy policy.yaml",
    )
    options.add(renew, "source", "policy")
    _style_flag(renew)
    renew.json_flag()
    preview.add_action(parser)
    args = parser.parse_args(argv)
    if args.action == "preview":
        return preview.run(args)
    if args.action == "init":
        return _init(args.source, args.style)
    if args.action == "update":
        return _update(args.source, args.policy, args.style, args.json)
    return _check(args.source, args.policy, args.json)


def _style_flag(parser: Parser) -> None:
    parser.add_argument(
        "--style",
        choices=("keyed", "partial"),
        default="keyed",
        help="keyed (the default) keeps no real fragment; partial keeps some, as in ***-**-8280",
    )


def _init(url: str, style: Style) -> int:
    drafted = draft(url, style, mask_key(None))
    print(draft_text(drafted))
    choices = [
        choice
        for columns in drafted.tables.values()
        if isinstance(columns, dict)
        for choice in columns.values()
    ]
    masked = sum(choice.rule.mask != "keep" for choice in choices)
    doubts = review(drafted.tables)
    options.note(
        f"{len(drafted.tables)} tables, {len(choices)} columns, {masked} masked; "
        f"{len(doubts.marked)} marked REVIEW"
    )
    note_doubts(doubts)
    return 0


def note_doubts(doubts: Review) -> None:
    """Every skipped table, and the riskiest few rules."""
    for rank, item in enumerate(doubts.marked):
        if item.column is None:
            options.note(f"skipped: {item.name} {item.reason}")
        elif rank < SHOWN_DOUBTS:
            name = "" if item.name in item.reason else f" {item.name}"
            options.note(f"review{name}: {item.reason}")


def _update(url: str, path: str, style: Style, as_json: bool) -> int:
    done = update(url, path, style, mask_key(path))
    lines = [
        *(f"added {name}: {mask}" for name, mask in done.added.items()),
        *(f"renamed {old} to {new}" for old, new in done.renamed.items()),
        *(f"retired {name}" for name in done.retired),
    ]
    report = {
        "ok": not done.problems,
        "added": done.added,
        "renamed": done.renamed,
        "retired": done.retired,
        "review": [{"name": item.name, "reason": item.reason} for item in done.review.marked],
        "problems": done.problems,
    }
    options.show(report, lines or [f"{path} has a rule for every column, and no others."], as_json)
    note_doubts(done.review)
    if done.problems and not as_json:
        raise ConfigError(*done.problems)
    return ConfigError.exit_code if done.problems else 0


def _check(url: str, path: str, as_json: bool) -> int:
    try:
        with open_source(url, Policy.load(path), mask_key(path), try_masks=True) as source:
            tables, untried = source.tables, source.try_every_row()
    except ConfigError as error:
        if not as_json:
            raise
        options.show({"ok": False, "problems": error.problems}, (), as_json)
        return error.exit_code
    columns = sum(len(table.stored) for table in tables.values())
    report = {"ok": True, "problems": [], "tables": len(tables), "columns": columns, "untried": untried}
    options.show(report, [f"{path} covers {len(tables)} tables and {columns} columns."], as_json)
    for warning in untried:
        options.note(warning)
    return 0
