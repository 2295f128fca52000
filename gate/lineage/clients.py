"""Whether a SQL client will print column names, and how to make it. Rows of `select *` need them.

Without this, a header is told from a row by its look, and a row such as `ann|lee` can pass for one.
"""

import os
import re
from collections.abc import Sequence

_ONE_QUERY = r"(?is)\s*(?:select|with|table)\b[^;\\]*;?\s*"
_PSQL_BUNDLE = r"-([^-cdfhpUvLoFPRT]*.?)"  # up to the first letter that takes a value
_PSQL_LETTERS = {"--tuples": "t", "--no-align": "A", "--csv": "A", "--no-psqlrc": "X", "--exp": "x"}
_PSQL_LETTERS |= {"--pset": "P", "--html": "H", "--echo": "e", "--record": "R", "--output": "o"}
_PSQL_SETTING = r"(?i)\\(?:[tx]|gx|pset)\b|\bheader\b"
_SQLITE_PLAIN = {"list", "csv", "tabs", "separator", "nullvalue", "noheader", "readonly", "batch", "bail"}


def omits_header(argv: Sequence[str], sql: Sequence[str]) -> bool:
    """True only if that is certain. `argv[0]` is the tool."""
    program, script = os.path.basename(argv[0]), "\n".join(sql)
    if program == "psql":
        if all(re.match(r"(?is)\s*\\?copy\b(?!.*(?:header|;\s*\S))", statement) for statement in sql):
            return True
        letters = _psql_letters(argv)
        return "t" in letters and letters.isdisjoint("xP") and not re.search(_PSQL_SETTING, script)
    if program == "sqlite3":
        options = {word.lstrip("-") for word in argv if re.fullmatch(r"--?\w+", word)}
        return options <= _SQLITE_PLAIN and not re.search(r"(?m)^\.", script) and not _exists("~/.sqliterc")
    is_mysql = program in ("mysql", "mariadb") and "\\G" not in script
    return is_mysql and any(re.match(r"-[Brs]*N[Brs]*e?$|--skip-column-names", word) for word in argv)


def header_request(argv: Sequence[str], sql: Sequence[str]) -> list[str]:
    """For a tool that omits its header: the arguments, if any, that add it as the first line and no more."""
    program, letters = os.path.basename(argv[0]), _psql_letters(argv)
    if len(sql) != 1 or not re.fullmatch(_ONE_QUERY, sql[0]):
        return []
    if program == "sqlite3":
        return ["-header"]
    has_settings = "X" not in letters and _exists(os.environ.get("PSQLRC", "~/.psqlrc"))
    if program == "psql" and "A" in letters and letters.isdisjoint("aeEHRo") and not has_settings:
        return ["-P", "tuples_only=off", "-P", "footer=off"]
    return []


def _psql_letters(words: Sequence[str]) -> set[str]:
    bundles = "".join(bundle[1] for word in words if (bundle := re.match(_PSQL_BUNDLE, word)))
    spelt = (letter for word in words for flag, letter in _PSQL_LETTERS.items() if word.startswith(flag))
    return {*bundles, *spelt}


def _exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))
