"""`gate policy`."""

from gate.cli.parsing import command_parser
from gate.errors import ConfigError
from gate.mask.policy import Policy
from gate_bus.cli import options
from gate_bus.cli.producer import mask_key
from gate_bus.draft.draft import draft
from gate_bus.draft.draft_text import draft_text
from gate_bus.sync.producer.source import open_source


def policy(argv: list[str]) -> int:
    example = "gate policy init --source postgresql://reader@db/shop > policy.yaml"
    parser = command_parser("policy", example=example)
    init = parser.action("init", "Draft a policy on stdout", example=example)
    options.add(init, "source")
    init.add_argument(
        "--style",
        choices=("keyed", "partial"),
        default="keyed",
        help="keyed (the default) keeps no real fragment; partial keeps some, as in ***-**-8280",
    )
    check = parser.action(
        "check",
        "List every problem of a policy",
        example="gate policy check --source $URL --policy policy.yaml",
    )
    options.add(check, "source", "policy")
    check.json_flag()
    args = parser.parse_args(argv)
    return (
        _init(args.source, args.style)
        if args.action == "init"
        else _check(args.source, args.policy, args.json)
    )


def _init(url: str, style: str) -> int:
    drafted = draft(url, "partial" if style == "partial" else "keyed")
    print(draft_text(drafted))
    for table, reason in drafted.items():
        if isinstance(reason, str):
            options.note(f"skipped: {table} {reason}")
    choices = [
        choice for columns in drafted.values() if isinstance(columns, dict) for choice in columns.values()
    ]
    masked = sum(choice.rule.mask != "keep" for choice in choices)
    review = sum(choice.review for choice in choices) + sum(
        isinstance(table, str) for table in drafted.values()
    )
    options.note(
        f"{len(drafted)} tables, {len(choices)} columns, {masked} masked; {review} lines are marked REVIEW"
    )
    return 0


def _check(url: str, path: str, as_json: bool) -> int:
    try:
        with open_source(url, Policy.load(path), mask_key(), try_masks=True) as source:
            tables = source.tables
    except ConfigError as error:
        if not as_json:
            raise
        options.show({"ok": False, "problems": error.problems}, (), as_json)
        return error.exit_code
    columns = sum(len(table.stored) for table in tables.values())
    report = {"ok": True, "problems": [], "tables": len(tables), "columns": columns}
    options.show(report, [f"{path} covers {len(tables)} tables and {columns} columns."], as_json)
    return 0
