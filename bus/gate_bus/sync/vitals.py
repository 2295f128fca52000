"""What a running producer or consumer counts about itself. Only numbers, so no value can be among them."""

from collections.abc import Mapping
from threading import Lock
from typing import NamedTuple


class Meter(NamedTuple):
    """A counter if its name ends in _total, and otherwise a gauge."""

    meaning: str
    start: float = 0
    ailment: str = ""  # what the health check says while it is 0


PRODUCER = {
    "requests_total": Meter("Rounds and queries that consumers have asked for."),
    "failures_total": Meter("Requests that were answered with an error."),
    "rows_total": Meter("Masked rows that were sent."),
    "scans_total": Meter("Times that a round had to read a table to find its changes."),
    "bus_sessions": Meter("Workers that are connected to the bus.", ailment="the bus cannot be reached"),
    "source_up": Meter(
        "1 if the last request could open the source under the policy.",
        start=1,
        ailment="the source cannot be read, or the policy does not cover it",
    ),
    "feed_up": Meter("1 while --feed has its replication slot."),
}
CONSUMER = {
    "rounds_total": Meter("Rounds that were committed."),
    "failures_total": Meter("Rounds that failed."),
    "rows_total": Meter("Rows that were written to the target."),
    "deleted_rows_total": Meter("Rows that were deleted because the source no longer has them."),
    "reloads_total": Meter("Times that a table was loaded whole."),
    "round_seconds": Meter("How long the last good round took."),
    "as_of_timestamp_seconds": Meter("When the last good round began, or 0 before there is one."),
    "up": Meter("0 if the last round failed.", start=1, ailment="the last round failed"),
}


class Vitals:
    def __init__(self, meters: Mapping[str, Meter]) -> None:
        self.meters, self._turn = meters, Lock()
        self.values = {name: meter.start for name, meter in meters.items()}

    def add(self, **amounts: float) -> None:
        with self._turn:
            for name, amount in amounts.items():
                self.values[name] += amount

    def set(self, **values: float) -> None:
        self.values.update(values)

    def ailments(self) -> list[str]:
        return [
            meter.ailment for name, meter in self.meters.items() if meter.ailment and not self.values[name]
        ]
