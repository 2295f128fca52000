"""Tables and records: `headers` spots them, `layouts` cuts their lines, `rows` and `records` redact them."""
