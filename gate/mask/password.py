"""One known password, hashed as an application stores its own, so that testers can log in.

A stored hash lends its scheme and its cost, and nothing of its salt or digest. All accounts share one salt:
the password is no secret, and a slow hash for each row would take days.
"""

import hashlib
import re
import struct
from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from gate.mask.fpe import Unmaskable

LONGEST = 72  # bytes; bcrypt takes no more
SALT = "GateStagingSaltForTest"  # Django renews a salt of under 22 characters

# A stored cost above these is lowered, so that one odd row cannot stall a sync.
MOST_ITERATIONS = 5_000_000
MOST_BCRYPT_ROUNDS = 15
MOST_KIB = 2**18
MOST_PASSES = 16


def _b64(data: bytes) -> str:
    return b64encode(data).decode()


def _pbkdf2(password: bytes, digest: str, count: str | int, size: int | None = None) -> tuple[int, bytes]:
    iterations = min(int(count), MOST_ITERATIONS)
    return iterations, hashlib.pbkdf2_hmac(digest, password, SALT.encode(), iterations, size)


def _scrypt(password: bytes, n: str, r: str, p: str) -> tuple[int, int, int, bytes]:
    block, lanes = min(int(r), MOST_PASSES), min(int(p), MOST_PASSES)
    cost = min(int(n), MOST_KIB * 8 // MOST_PASSES)
    digest = hashlib.scrypt(password, salt=SALT.encode(), n=cost, r=block, p=lanes, maxmem=MOST_KIB * 2048)
    return cost, block, lanes, digest


def _bcrypt(password: bytes, prefix: str, variant: str, rounds: str) -> str:
    import bcrypt

    if prefix == "bcrypt_sha256$":
        password = hashlib.sha256(password).hexdigest().encode()
    # The last of a salt's 22 characters holds only two bits.
    setting = f"$2b${min(int(rounds), MOST_BCRYPT_ROUNDS):02}${SALT[:21]}e"
    return f"{prefix}$2{variant}{bcrypt.hashpw(password, setting.encode()).decode()[3:]}"


def _argon2(password: bytes, prefix: str, variant: str, kib: str, passes: str, lanes: str) -> str:
    from argon2.low_level import Type, hash_secret

    cost = min(int(passes), MOST_PASSES), min(int(kib), MOST_KIB), min(int(lanes), MOST_PASSES)
    return prefix + hash_secret(password, SALT.encode(), *cost, 32, Type[variant.upper()]).decode()


def _django_pbkdf2(password: bytes, digest: str, count: str) -> str:
    iterations, hashed = _pbkdf2(password, digest, count)
    return f"pbkdf2_{digest}${iterations}${SALT}${_b64(hashed)}"


def _django_scrypt(password: bytes, n: str, r: str, p: str) -> str:
    cost, block, lanes, hashed = _scrypt(password, n, r, p)
    return f"scrypt${cost}${SALT}${block}${lanes}${_b64(hashed)}"


def _django_salted(password: bytes, digest: str) -> str:
    return f"{digest}${SALT}${hashlib.new(digest, SALT.encode() + password).hexdigest()}"


def _werkzeug_pbkdf2(password: bytes, digest: str, count: str) -> str:
    iterations, hashed = _pbkdf2(password, digest, count)
    return f"pbkdf2:{digest}:{iterations}${SALT}${hashed.hex()}"


def _werkzeug_scrypt(password: bytes, n: str, r: str, p: str) -> str:
    cost, block, lanes, hashed = _scrypt(password, n, r, p)
    return f"scrypt:{cost}:{block}:{lanes}${SALT}${hashed.hex()}"


def _passlib_pbkdf2(password: bytes, digest: str, count: str) -> str:
    iterations, hashed = _pbkdf2(password, digest, count)
    salt, tail = (_b64(part).replace("+", ".").rstrip("=") for part in (SALT.encode(), hashed))
    return f"$pbkdf2-{digest}${iterations}${salt}${tail}"


def _aspnet(password: bytes, header: str) -> str:
    """ASP.NET Core Identity's version 3: a marker, a digest, a count and the salt's size, in base64."""
    _, number, count = struct.unpack(">BII", b64decode(header))
    iterations, hashed = _pbkdf2(password, ("sha1", "sha256", "sha512")[number], count, 32)
    return _b64(struct.pack(">BIII", 1, number, iterations, len(SALT)) + SALT.encode() + hashed)


class Scheme(NamedTuple):
    start: re.Pattern[str]  # of a stored hash; its groups are the arguments of `hash`
    hash: Callable[..., str]


_COUNT = r"([1-9]\d{0,9})"
_ARGON2 = rf"\$argon2(id|i|d)\$(?:v=\d+\$)?m={_COUNT},t={_COUNT},p={_COUNT}\$"
_SCHEMES = [
    Scheme(re.compile(r"(bcrypt\$|bcrypt_sha256\$|\{bcrypt\}|)\$2([aby])\$(\d\d)\$"), _bcrypt),
    Scheme(re.compile(r"(argon2|\{argon2\}|)" + _ARGON2), _argon2),
    Scheme(re.compile(rf"pbkdf2_(sha1|sha256)\${_COUNT}\$"), _django_pbkdf2),
    Scheme(re.compile(rf"scrypt\${_COUNT}\$[^$]*\${_COUNT}\${_COUNT}\$"), _django_scrypt),
    Scheme(re.compile(r"(md5|sha1)\$[^$]*\$"), _django_salted),
    Scheme(re.compile(rf"pbkdf2:(sha1|sha256|sha512):{_COUNT}\$"), _werkzeug_pbkdf2),
    Scheme(re.compile(rf"scrypt:{_COUNT}:{_COUNT}:{_COUNT}\$"), _werkzeug_scrypt),
    Scheme(re.compile(rf"\$pbkdf2-(sha256|sha512)\${_COUNT}\$"), _passlib_pbkdf2),
    Scheme(re.compile(r"(AQAAAA[AEI]A[A-Za-z0-9+/]{4})"), _aspnet),
]
# Each kind as the start of a hash that its library makes by default.
KINDS = {
    "django": "pbkdf2_sha256$1000000$",
    "bcrypt": "$2a$10$",
    "argon2": "$argon2id$v=19$m=65536,t=3,p=4$",
    "werkzeug": "scrypt:32768:8:1$",
    "passlib": "$pbkdf2-sha512$25000$",
    "aspnet": "AQAAAAIAAYag",
}
_DJANGO_UNUSABLE = re.compile(r"![A-Za-z0-9]{40}")


def like(stored: str, password: str, kind: str | None = None) -> str:
    """The password's hash in the scheme of `kind`, or else in that of the stored hash."""
    model = KINDS[kind] if kind else KINDS["django"] if _DJANGO_UNUSABLE.fullmatch(stored) else stored
    for scheme in _SCHEMES:
        if found := scheme.start.match(model):
            return _hashed(scheme, password, found.groups())
    raise _unknown()


@lru_cache(256)
def _hashed(scheme: Scheme, password: str, settings: tuple[str, ...]) -> str:
    from argon2.exceptions import HashingError

    try:
        return scheme.hash(password.encode(), *settings)
    except (ValueError, HashingError):  # a cost that the scheme does not have
        raise _unknown() from None


def _unknown() -> Unmaskable:
    return Unmaskable(
        "a stored hash is in no scheme that mask 'password' knows. Name one for every row with 'kind' "
        f"({', '.join(KINDS)}), or use 'constant' with a hash that the application made."
    )
