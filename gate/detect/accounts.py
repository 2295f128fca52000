"""Logins that an application gives to its own accounts, and looks them up by. They are nobody's."""

_ADMINISTRATORS = {
    f"{scope}{gap}{title}"
    for scope in ("super", "sys", "system", "site")
    for gap in ("", "_", "-", ".")
    for title in ("admin", "user")
}
BUILT_IN = frozenset(
    {"admin", "administrator", "root", "system", "guest", "anonymous", "anonymoususer", *_ADMINISTRATORS}
)
