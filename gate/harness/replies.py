"""Each harness's words for "run this instead" and "do not run it". A wrong word lets the raw command run."""

from collections.abc import Callable
from typing import NamedTuple

from gate.intercept.hook.decision import Decision, Json


class Replies(NamedTuple):
    rewrite: Callable[[Json], Json]
    deny: Callable[[str], Json]
    unchanged: Json | None = None

    def to(self, decision: Decision) -> Json | None:
        if decision.denial:
            return self.deny(decision.denial)
        return self.rewrite(decision.arguments) if decision.arguments else self.unchanged


def _pre_tool_use(**fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


def _denied(reason: str) -> Json:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


_PLUGIN = Replies(lambda new: {"command": new["command"]}, lambda why: {"deny": why})

# "allow" skips the user's prompt in Claude Code and Copilot, so it is left out there.
# Codex ignores a rewrite without it, and still applies its own approval.
REPLIES = {
    "claude-code": Replies(
        lambda new: _pre_tool_use(updatedInput=new), lambda why: _pre_tool_use(**_denied(why))
    ),
    "codex": Replies(
        lambda new: _pre_tool_use(permissionDecision="allow", updatedInput=new),
        lambda why: _pre_tool_use(**_denied(why)),
    ),
    "gemini": Replies(
        lambda new: {"hookSpecificOutput": {"tool_input": new}},
        lambda why: {"decision": "deny", "reason": why},
    ),
    "copilot": Replies(lambda new: {"modifiedArgs": new}, _denied),
    "cursor": Replies(
        lambda new: {"permission": "allow", "updated_input": new},
        lambda why: {"permission": "deny", "user_message": why, "agent_message": why},
        unchanged={"permission": "allow"},
    ),
    "opencode": _PLUGIN,
    "pi": _PLUGIN,
}
