"""A report names places. Those are made of JSON keys and the schema's names, which can be the leak."""

import re
from collections.abc import Collection

from gate.detect.values import Detector
from gate_bus.verify import shapes
from gate_bus.verify.evidence import Weight, may_be_an_identifier, weigh
from gate_bus.verify.known import Known
from gate_bus.verify.search import Sighting
from gate_bus.verify.spellings import Form

BODY = "body."  # how a place outside the pages of rows begins
LONGEST = 200  # characters
_PLAIN_KEY = re.compile(r"[^\W\d][\w -]*")


def safe_places(places: Collection[str], known: Known | None) -> dict[str, str]:
    """What may be said of each."""
    listed, detector = list(places), Detector()
    sightings = known.search(listed).sightings if known else []
    personal = {listed[seen.text] for seen in sightings if _gives_away(seen, listed[seen.text])}
    personal |= {place for place in listed if detector.find(place) or any(shapes.audit_hits([place]))}
    return {place: _withheld(place) if place in personal else place[:LONGEST] for place in listed}


def safe_paths(paths: Collection[tuple[str, tuple[str, ...]]], known: Known | None) -> set[tuple[str, str]]:
    """As a policy spells them, each with its place. A key that is personal, or no plain word, is `*`."""
    keys = {key for _, path in paths for key in path if _PLAIN_KEY.fullmatch(key)}
    safe = safe_places({BODY + key for key in keys}, known)
    steps = {key: key for key in keys if safe[BODY + key] == BODY + key}
    return {(place, ".".join(steps.get(key, "*") for key in path)) for place, path in paths}


def _gives_away(sighting: Sighting, place: str) -> bool:
    is_key = place.startswith(BODY)
    # An account may be called after the application, as its tables are.
    is_one_word_login = sighting.tag == Form.LOGIN and len(sighting.pieces) == 1
    if not is_key and (is_one_word_login or may_be_an_identifier(sighting)):
        return False
    return weigh(sighting, in_prose=is_key).weight > Weight.DOUBT


def _withheld(place: str) -> str:
    return f"{BODY}(a key that is withheld)" if place.startswith(BODY) else "(a name that is withheld)"
