"""The words that `names` knows. A phrase matches however it is spelt: birth_date, BirthDate, BIRTHDATE."""

from gate.detect.vocabulary import contact, health, money, online, papers, person, traits
from gate.detect.vocabulary.owners import THINGS

__all__ = ["CATEGORIES", "THINGS", "TYPES"]

# (group, tier): entries. Of two that have the same phrase, the later is tried first.
CATEGORIES = {
    ("Names", "elevated"): person.NAMES,
    ("Contact", "elevated"): contact.CONTACT,
    ("Address & location", "standard"): contact.ADDRESS,
    ("Date of birth", "elevated"): person.BIRTH,
    ("Location of birth", "elevated"): person.BIRTHPLACE,
    ("Government IDs", "critical"): papers.GOVERNMENT_IDS,
    ("Financial", "critical"): money.FINANCIAL,
    ("Health & medical", "critical"): health.HEALTH,
    ("Biometric", "critical"): health.BIOMETRIC,
    ("Credentials", "critical"): online.CREDENTIALS,
    ("Employment", "elevated"): money.EMPLOYMENT,
    ("Family & relationships", "elevated"): traits.FAMILY,
    ("Sensitive traits", "critical"): traits.SENSITIVE,
    ("Demographics", "standard"): traits.DEMOGRAPHICS,
    ("Online & technical", "standard"): online.ONLINE,
}

# The placeholder types that can be exempted. A `cell` may be of any type, so it is not one of them.
TYPES = sorted({entry.type for entries in CATEGORIES.values() for entry in entries} - {"cell"})
