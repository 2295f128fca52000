"""Real data between the commands of a line, and redaction where their output leaves it.

A `tap` at each guarded tool passes the tool's bytes on unchanged, but first sends a `lesson` about them down
the `channel`. The line's `screen` hides what it has been `taught`, however the commands have moved it about.
"""
