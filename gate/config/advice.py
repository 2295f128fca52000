"""Settings that are valid, and protect less than their owner may think."""

from gate.config.edit import starter_config
from gate.config.model import Config


def advice(config: Config) -> list[str]:
    pii = config.pii
    both = ", ".join(sorted(pii.column_allowlist & pii.column_denylist))
    exempt = ", ".join(sorted(pii.type_allowlist))
    piped = ", ".join(name for name, tool in config.tools.items() if tool.pipe)
    unguarded = ", ".join(name for name in starter_config().tools if name not in config.tools)
    lacks = {
        "the net under every tool (net.enabled)": not config.net.enabled,
        "placeholders that differ by value and are refused in a call (pii.stable_placeholders)": (
            not pii.stable_placeholders
        ),
    }
    missing = [what for what, is_missing in lacks.items() if is_missing]
    if missing:  # whoever has all of that has chosen the rest
        missing += [] if "private_ips" in pii.value_allowlist else ["an exemption for private IP addresses"]
        missing += [f"guards for {unguarded}"] if unguarded else []
    checks = (
        (not config.enabled, "gate is off, so nothing is redacted. Run 'gate enable'."),
        (not config.tools, "no tool is guarded. List some under 'tools' with 'gate config'."),
        (
            not config.mcp.redact_tool_results,
            "mcp.redact_tool_results is false, so MCP servers are not redacted.",
        ),
        (pii.action == "warn", "pii.action is warn, so a column under a SQL alias is judged by value only."),
        (
            pii.hash_values and not pii.hash_salt,
            "pii.hash_values has no hash_salt, so anyone can test a guess against a suffix.",
        ),
        (
            not pii.names_in_text,
            "pii.names_in_text is false, so names and streets in running text are shown.",
        ),
        (exempt, f"pii.type_allowlist shows every value of these types: {exempt}."),
        (both, f"on both column lists, where the allowlist wins: {both}."),
        (piped, f"'pipe' is set for {piped}. gate reads tables, CSV and text without it."),
        (
            missing,
            f"a new config also has {'; '.join(missing)}. To add them, run 'gate config --upgrade' and then "
            "'gate init' for each harness.",
        ),
    )
    return [text for applies, text in checks if applies]
