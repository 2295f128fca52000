"""The MCP proxy: `proxy` moves lines, `session` pairs them, and `fields` redacts them."""
