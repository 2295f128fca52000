"""What somebody else calls a person: an account at another service, or a number that an office issued."""

import re

from gate.detect.names import about_people, classify, is_role
from gate_bus.draft.evidence import Doubt, Field, Guess, Risk, snake, words

ACCOUNT_ID = "account_id"

FEWEST_VALUES = 5  # that can be seen to be scattered
NEARLY_ALL = 0.9
SCATTERED = 0.01  # a counter's values lie in a smaller part of what their digits could spell

_ANY_ID = re.compile(
    r"uid|sub|subject|account_id|name_id"
    r"|(extern|external|remote|(identity_|o?auth_|sso_)?provider)(_user|_account)?_(id|uid|key|identifier)"
)
_NAMES_PROVIDER = re.compile(r"(^|_)(provider|issuer|iss|idp)(_id|_name|_type)?$")
_SIGN_IN = re.compile(r"auth(?!or)|identit|login|sign_?in|social|sso|openid|oidc|saml")  # in a table's name
_USERS = frozenset(("user", "userid", "account", "person", "customer", "member", "identity"))
_WORD = re.compile(r"[a-z_]{1,20}")

_SERVICE_ID = re.compile(r"cus_[A-Za-z0-9]{14}|(auth0|[a-z-]+oauth2?)\|\w{12,}")  # Stripe's and Auth0's
_PREFIXED_ID = re.compile(r"(user|usr|acct)_[A-Za-z0-9]{14,}")
_ISSUED = re.compile(r"(?!(19|20)\d\d-?[01]\d-?[0-3]\d$)[A-Z]{0,4}[ -]?(\d[ -]?){6,14}[A-Z]?")  # no date
# The application made these itself.
_OWN = frozenset(("public", "uid", "uuid", "guid", "ulid", "cuid", "slug", "hash", "version", "at", "time"))


def is_named_so(field: Field) -> bool:
    """Not a product's `external_id`, nor a provider's name."""
    name = snake(field.name)
    if len(field.distinct) * 2 < len(field.values) or field.share(_WORD) == 1:
        return False
    if not _ANY_ID.fullmatch(name) or field.column.family != "text" or field.column.linked:
        return False
    providers = (_NAMES_PROVIDER.search(snake(other)) for other in field.siblings if other != field.name)
    if any(providers) or _SIGN_IN.search(snake(field.parent)):
        has_user = any(not _USERS.isdisjoint(words(other)) for other in field.siblings)
        return has_user or about_people(field.siblings)
    return about_people(field.siblings) and name not in ("subject", "account_id")


def by_values(field: Field) -> Guess | None:
    """For a column whose name no vocabulary has: `clerkId`, `subscriber_ss`."""
    if field.column.family != "text" or field.column.linked or field.name in field.table.key:
        return None
    if field.share(_SERVICE_ID) > NEARLY_ALL:
        return Guess(ACCOUNT_ID, "account id, by its values")
    if not _is_one_for_each_person(field) or _is_the_applications(field.name):
        return None
    if field.share(_PREFIXED_ID) > NEARLY_ALL or (field.share(_ISSUED) > NEARLY_ALL and _is_scattered(field)):
        reason = f"{field.label} looks like an id that others gave each person. If it is your own, use 'keep'"
        return Guess(ACCOUNT_ID, reason, Doubt(Risk.OVERMASKED))
    return None


def _is_one_for_each_person(field: Field) -> bool:
    kinds = {category.kind for category in map(classify, field.siblings) if category}
    is_a_person = is_role(field.parent) or not kinds.isdisjoint(("dob", "ssn"))
    return is_a_person and len(field.distinct) >= max(NEARLY_ALL * len(field.values), FEWEST_VALUES)


def _is_the_applications(name: str) -> bool:
    *before, last = words(name)
    refers = last == "id" and (not before or before[-1] in (*_USERS, "by", "owner", "manager", "parent"))
    return refers or not _OWN.isdisjoint([*before, last])


def _is_scattered(field: Field) -> bool:
    numbers = [int(re.sub(r"\D", "", value)) for value in field.distinct if _ISSUED.fullmatch(value)]
    return bool(max(numbers) - min(numbers) > SCATTERED * 10 ** len(str(max(numbers))))
