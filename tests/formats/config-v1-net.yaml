# Frozen: the keys that format 1 gained with the net. Later releases must read this file as it is,
# and make the same placeholders with it.
version: 1
pii:
  stable_placeholders: true
  hash_salt: "0123456789abcdef"
  value_allowlist: [private_ips]
net:
  enabled: true
  exempt_paths: ["docs/**", "*.snap"]
  memory_hours: 1.5
  memory_megabytes: 8
