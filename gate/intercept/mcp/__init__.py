"""The MCP proxy: `proxy` moves lines, `session` pairs them, `arguments` finds SQL and `fields` redacts."""
