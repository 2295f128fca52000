"""Stops an agent from weakening its own guard in passing. `gate protect` is the real lock."""

import os

from gate.errors import GateError

# Harnesses set these in the shells that they start.
AGENT_VARIABLES = (
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "COPILOT_CLI",
    "COPILOT_RUN_APP",
    "CURSOR_AGENT",
    "CURSOR_TRACE_ID",
    "GEMINI_CLI",
    "OPENCODE",
    "PI_CODING_AGENT",
    "AI_AGENT",
)


def refuse_inside_agent(command: str) -> None:
    """`command` is what follows `gate`, such as "allowlist add"."""
    if variable := next((name for name in AGENT_VARIABLES if name in os.environ), None):
        raise GateError(
            f"'gate {command}' does not run inside an agent's shell ({variable} is set). "
            "A person can run it in their own terminal."
        )
