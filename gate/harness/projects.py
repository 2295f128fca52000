"""The projects that `gate init` has changed, so that `gate uninstall` finds them from anywhere."""

from pathlib import Path

from gate.harness.settings import Settings
from gate.intercept.hook.filter_script import filter_path


def record_path() -> Path:
    return Path(filter_path()).with_name("projects.json")


def remember(project: Path) -> None:
    record = Settings(record_path())
    if str(project) not in (record.get("projects") or []):
        record.put(("version",), 1)
        record.insert(("projects",), None, str(project))
        record.save()


def places() -> list[tuple[str, Path]]:
    """Every scope and folder in which gate may be installed."""
    projects = dict.fromkeys([Path.cwd(), *map(Path, Settings(record_path()).get("projects") or [])])
    return [("global", Path.cwd()), *(("project", project) for project in projects)]
