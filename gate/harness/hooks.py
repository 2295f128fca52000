"""Adds gate's hooks to a harness and takes them out again: the shell hook, and the net's beside it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from gate.errors import GateError
from gate.files import write_atomic
from gate.harness.catalog import Harness, Hook
from gate.harness.jsonc import Keys
from gate.harness.settings import Settings
from gate.intercept.hook.filter_script import PLACE

# The second form is what the Rust gate registers, and what a user may write by hand.
_OUR_COMMAND = re.compile(rf"""{re.escape(PLACE)}|^["']?(\S*/)?gate["']? hook( --format[ =]\S+)?$""")
_OUR_PLUGIN = re.compile(r"""\bgate\W+hook\b""")


def install(harness: Harness, path: Path, *, with_net: bool) -> bool:
    """Says whether anything had to change."""
    if is_current(harness, path, with_net=with_net):
        return False
    plugins = _plugins(harness, path, with_net=with_net)
    for place in plugins:
        if place.exists() and not _is_ours(place):
            raise GateError(f"{place}: is some other plugin. Rename it, then try again.")
    if harness.event:
        settings = Settings(path)
        # An entry that is right stays where it is, since Codex trusts it by its place.
        _remove(settings, _strays(harness, settings))
        if harness.versioned and settings.get("version") is None:
            settings.put(("version",), 1)
        for hook in harness.registered(with_net=with_net):
            if not place_of(harness, hook, settings):
                settings.insert(("hooks", hook.event), None, registration(harness, hook))
        settings.save()
    for place, text in plugins.items():
        write_atomic(place, text)
    return True


def uninstall(harness: Harness, path: Path) -> None:
    for place in filter(_is_ours, _plugins(harness, path, with_net=True)):
        place.unlink()
        with suppress(OSError):  # an empty folder under `skills` would pass for a broken skill
            for folder in place.relative_to(path.parent).parents[:-1]:
                (path.parent / folder).rmdir()
    if harness.event is None or not path.exists():
        return None
    settings = Settings(path)
    _remove(settings, _entries(harness, settings))
    if "".join(settings.text.split()) in ("{}", '{"version":1}') and not path.is_symlink():
        return path.unlink()
    return settings.save()


def is_installed(harness: Harness, path: Path) -> bool:
    """Whether any part is there."""
    is_registered = harness.event is not None and bool(_entries(harness, Settings(path)))
    return is_registered or any(map(_is_ours, _plugins(harness, path, with_net=True)))


def is_current(harness: Harness, path: Path, *, with_net: bool) -> bool:
    """Whether the hooks are there just as `install` would write them."""
    plugins = _plugins(harness, path, with_net=with_net)
    if not all(
        place.exists() and place.read_text("utf-8", "replace") == text for place, text in plugins.items()
    ):
        return False
    if harness.event is None:
        return True
    settings = Settings(path)
    wanted = harness.registered(with_net=with_net)
    return all(place_of(harness, hook, settings) for hook in wanted) and not _strays(harness, settings)


def registration(harness: Harness, hook: Hook) -> dict[str, Any]:
    entry = _entry(harness, hook)
    return {"matcher": hook.matcher, "hooks": [entry]} if harness.matcher else entry


def place_of(harness: Harness, hook: Hook, settings: Settings) -> Keys | None:
    for place in _entries(harness, settings):
        is_matched = harness.matcher is None or settings.get(*place[:3], "matcher") == hook.matcher
        if place[1] == hook.event and is_matched and settings.get(*place) == _entry(harness, hook):
            return place
    return None


def _entries(harness: Harness, settings: Settings) -> list[Keys]:
    """The places of gate's entries in a settings file."""
    events = dict.fromkeys(hook.event for hook in harness.registered(with_net=True))
    places = [place for event in events for place in _items(settings, ("hooks", event))]
    if harness.matcher:
        places = [place for group in places for place in _items(settings, (*group, "hooks"))]
    return [place for place in places if _OUR_COMMAND.search(str(settings.get(*place, harness.command_key)))]


def _strays(harness: Harness, settings: Settings) -> list[Keys]:
    """Entries of gate's that this release would not write, or has there already."""
    right = [place_of(harness, hook, settings) for hook in harness.registered(with_net=True)]
    return [place for place in _entries(harness, settings) if place not in right]


def _items(settings: Settings, keys: Keys) -> list[Keys]:
    items = settings.get(*keys)
    return [(*keys, at) for at in range(len(items))] if isinstance(items, list) else []


def _remove(settings: Settings, places: list[Keys]) -> None:
    for place in reversed(places):
        # Whatever held nothing but this entry goes with it.
        while place[1:] and (len(settings.get(*place[:-1])) == 1 or place[3:] == ("hooks",)):
            place = place[:-1]
        settings.remove(place)


def _entry(harness: Harness, hook: Hook) -> dict[str, Any]:
    entry = {harness.command_key: f"{harness.command} {hook.argument}".rstrip(), **harness.entry}
    return entry | {"matcher": hook.matcher} if "matcher" in entry and hook.matcher else entry


def _plugins(harness: Harness, path: Path, *, with_net: bool) -> dict[Path, str]:
    """The files that gate writes beside the hook's own, with their texts."""
    names = {} if harness.event else {path.name: f"{harness.name}.ts"}
    names |= harness.net_plugin if with_net else {}
    folder = Path(__file__).with_name("plugins")
    return {path.parent / name: (folder / source).read_text("utf-8") for name, source in names.items()}


def _is_ours(plugin: Path) -> bool:
    return plugin.exists() and bool(_OUR_PLUGIN.search(plugin.read_text("utf-8", "replace")))
