"""What a command's URLs and files are about: a bare `name` is personal in /users."""

from collections.abc import Sequence

_MAX_SUBJECTS = 20


def subjects_of(words: Sequence[str]) -> tuple[str, ...]:
    """The last two steps of each URL's path, since one may be an id, and the name of each data file."""
    subjects = []
    for word in " ".join(words).replace("'", " ").replace('"', " ").split():
        host, *steps = word.partition("?")[0].replace("://", ":").rstrip("/;").split("/")
        if steps and (":" in host or "." in host.strip(".") or host == "localhost"):
            subjects += steps[-2:]
        elif word.endswith((".json", ".jsonl", ".ndjson", ".csv", ".tsv")):
            subjects.append(word.rpartition("/")[2])
    return tuple(dict.fromkeys(subject.partition(".")[0] for subject in subjects))[:_MAX_SUBJECTS]
