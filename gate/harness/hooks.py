"""Adds gate's hook to a harness and takes it out again."""

import re
from pathlib import Path
from typing import Any

from gate.errors import GateError
from gate.files import write_atomic
from gate.harness.catalog import Harness
from gate.harness.jsonc import Keys
from gate.harness.settings import Settings
from gate.intercept.hook.filter_script import PLACE

# The second form is what the Rust gate registers, and what a user may write by hand.
_OUR_COMMAND = re.compile(rf"""{re.escape(PLACE)}|^["']?(\S*/)?gate["']? hook( --format[ =]\S+)?$""")
_OUR_PLUGIN = re.compile(r"""\bgate\W+hook\b""")


def install(harness: Harness, path: Path) -> bool:
    """Says whether the file had to change."""
    if is_current(harness, path):
        return False
    if harness.event is None:
        if path.exists() and not is_installed(harness, path):
            raise GateError(f"{path}: is some other plugin. Rename it, then try again.")
        write_atomic(path, _plugin(harness))
        return True
    settings = Settings(path)
    _remove_entries(harness, settings)
    if harness.versioned and settings.get("version") is None:
        settings.put(("version",), 1)
    settings.insert(("hooks", harness.event), None, registration(harness))
    settings.save()
    return True


def uninstall(harness: Harness, path: Path) -> None:
    if harness.event is None:
        return path.unlink()
    settings = Settings(path)
    _remove_entries(harness, settings)
    if "".join(settings.text.split()) in ("{}", '{"version":1}') and not path.is_symlink():
        return path.unlink()
    return settings.save()


def is_installed(harness: Harness, path: Path) -> bool:
    if harness.event is None:
        return path.exists() and bool(_OUR_PLUGIN.search(path.read_text("utf-8", "replace")))
    return bool(entries(harness, Settings(path)))


def is_current(harness: Harness, path: Path) -> bool:
    """Whether the hook is there just as `install` would write it."""
    if harness.event is None:
        return path.exists() and path.read_text("utf-8", "replace") == _plugin(harness)
    settings = Settings(path)
    found = entries(harness, settings)
    return (
        len(found) == 1
        and settings.get(*found[0]) == _entry(harness)
        and (harness.matcher is None or settings.get(*found[0][:3], "matcher") == harness.matcher)
    )


def registration(harness: Harness) -> dict[str, Any]:
    return {"matcher": harness.matcher, "hooks": [_entry(harness)]} if harness.matcher else _entry(harness)


def entries(harness: Harness, settings: Settings) -> list[Keys]:
    """The places of gate's entries in a settings file."""
    places = _items(settings, ("hooks", harness.event or ""))
    if harness.matcher:
        places = [place for group in places for place in _items(settings, (*group, "hooks"))]
    return [place for place in places if _OUR_COMMAND.search(str(settings.get(*place, harness.command_key)))]


def _items(settings: Settings, keys: Keys) -> list[Keys]:
    items = settings.get(*keys)
    return [(*keys, at) for at in range(len(items))] if isinstance(items, list) else []


def _remove_entries(harness: Harness, settings: Settings) -> None:
    for place in reversed(entries(harness, settings)):
        # Whatever held nothing but this entry goes with it.
        while place[1:] and (len(settings.get(*place[:-1])) == 1 or place[3:] == ("hooks",)):
            place = place[:-1]
        settings.remove(place)


def _entry(harness: Harness) -> dict[str, Any]:
    return {harness.command_key: harness.command, **harness.entry}


def _plugin(harness: Harness) -> str:
    return Path(__file__).with_name(f"{harness.name}.ts").read_text("utf-8")
