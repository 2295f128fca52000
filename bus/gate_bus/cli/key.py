"""Where the commands find the mask key. It never comes from argv, which other users can see."""

import os
from pathlib import Path

from gate.errors import GateError
from gate.mask.key import Key, looks_like_passphrase
from gate_bus.cli.options import note

LONGEST = 4096  # characters; the variable may name a device that never ends


def mask_key(policy: str | None) -> Key | None:
    secret = mask_secret(policy)
    return None if secret is None else Key(secret)


def mask_secret(policy: str | None) -> str | None:
    """From the environment, or else from the file that `gate copy` saves beside the policy."""
    secret, path = os.environ.get("GATE_MASK_KEY"), os.environ.get("GATE_MASK_KEY_FILE")
    if secret and path:
        raise GateError("both GATE_MASK_KEY and GATE_MASK_KEY_FILE are set. Unset one.")
    if secret:
        secret = secret.strip()
    elif path:
        secret = _read(Path(path))
    elif policy and key_beside(policy).is_file():
        secret = _read(key_beside(policy))
    else:
        return None
    Key(secret)  # a key that is refused needs no warning
    if looks_like_passphrase(secret):
        note(
            "warning: the mask key looks like a passphrase. Whoever knows one value and its masked form can "
            "test guesses at it. Make a random one with 'openssl rand -hex 32'."
        )
    return secret


def key_beside(policy: str) -> Path:
    return Path(os.path.splitext(policy)[0] + ".key")


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(LONGEST).strip()
    except UnicodeDecodeError:
        raise GateError(
            f"{path}: the mask key must be UTF-8 text, as 'openssl rand -hex 32' writes."
        ) from None
