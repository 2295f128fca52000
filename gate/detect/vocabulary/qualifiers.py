"""The words around a phrase that change its meaning, and those that do not."""

from gate.detect.vocabulary.entry import words
from gate.detect.vocabulary.owners import OWNERS

# In a phrase of several words, each of these may be shortened: account_number is also acct_no.
ABBREVIATIONS = {
    "number": "no num nbr nr",
    "account": "acct acc ac",
    "address": "addr adr",
    "name": "nm",
    "date": "dt",
    "code": "cd",
    "license": "licence lic lice",
    "driver": "drv dri",
    "insurance": "ins",
    "medical": "med",
    "emergency": "emerg emg",
    "registration": "reg",
    "security": "sec",
    "social": "soc",
    "group": "grp",
    "user": "usr",
    "history": "hist hx",
    "birth": "brth bth",
    "phone": "ph",
    "employee": "emp empl",
    "national": "nat natl",
    "contact": "cont cntct",
    "postal": "pstl",
    "year": "yr",
    "marital": "mar marit",
    "status": "stat sts",
    "origin": "orig",
    "blood": "bld",
    "family": "fam",
    "first": "frst fst",
    "middle": "mid",
    "mobile": "mob",
    "card": "crd",
    "bank": "bnk",
    "passport": "pspt",
    "identification": "ident",
}

# A name that starts with one of these is a flag or a count.
FLAGS = words(
    "is has have can cannot must should allow allows show hide use uses enable disable require requires need "
    "needs send include accept accepts receive wants num count n nb total no non force notify max min with "
    "exclude optin without provide requesting had was were did does will"
)
ALSO_SERVICES = words("notify send")  # whose keys are no flags: notify_api_key
# These flags say what someone is or has, and not what to do.
HAVING = words("is has have had was were")
# These make a flag in the middle of a name too: user_has_password.
ASKING = HAVING | words("allow hide require enable disable reject ignore include")
# Before personal data, these make a setting or a count of it: share_birthday. But a share_token is a secret.
SETTING_VERBS = words(
    "want share ask trigger collect verify validate skip resend publish expose prefer prefers avg population "
    "percent pct allow not show send use view bypass block check edit change convert exporting deduct force"
)
# After it, these do: email_bounces, dob_unknown.
SETTING_NOUNS = words(
    "unknown keep confidential confidentiality requirement missing refused declined served bounce failure "
    "failed delivered opened clicked open click blocked blacklisted suppressed unsubscribed verification "
    "validation active flg permission privacy shown displayed editable checked requested needed optional "
    "available notified newsletter header footer tracking integration sync synced sort position priority "
    "icon button help height percent percentage ratio threshold retries duration filter rule logo price cost "
    "charge credits batch job task log event module plugin feature provided approved protected authenticated "
    "flood notify known"
)
# But not after these kinds: medication_needed, salary_requested.
SELDOM_SETTINGS = words("medical health salary")
# After `email`, these say what is sent, and not to whom: email_mentions.
MAILINGS = words(
    "body content html message messages mention mentions comment comments replies post posts topic topics "
    "update updates news level announcement announcements invites summary digests reports receipts notices "
    "catch signature greeting intro undeliverable deliverable stop immediately instantly always never only me"
)
# Before `by` or `via`, these make a setting of a way to reach someone: reachable_by_email.
REACHING = words("reachable contact contactable notify notification remind reminder subscribe")
CHANNELS = words("email mail phone mobile fax whatsapp telegram")  # as in alerts_via_email

# After a telling phrase, these say that the column is about the data and does not hold it.
ABOUT = words(
    "id uuid guid fk pk sk key count cnt total type kind category class status state flag enum verified "
    "confirmed validated valid invalid enabled disabled required allowed visible visibility public opt optin "
    "optout consent consented mandatory match subscribed sent date time timestamp ts datetime updated "
    "changed created modified expires expired expiry expiration ttl length len size format template subject "
    "campaign provider method policy setting preference frequency notification promotion attempts limit "
    "usage used brand network issuer response check error regex pattern label field column index strength "
    "algorithm algo version source bounced domain mode style config scope model service server host port "
    "queue set present exists score rate remaining interval timeout days unit currency call ms slug title "
    "backend folder dir ssl tls warning sequence per when layout theme placeholder prompt reminder alert "
    "lifespan lifetime periodic option component cycle period discount quota restriction fee width color"
)

TIMES = words("at on")  # only as the last word: email_checked_at, but phone_at_work
KEPT_ON = words("file card record account order invoice")  # email_on_file is data; email_on_reply, a setting
CLAUSE_WORDS = words("is send if")  # email_send_reminders, phone_is_mobile
PERIODS = words("date time start end stop")  # before a clinical word: start_treatment
ABOUT_SECRETS = words("name path file ref arn fingerprint thumbprint")

# What a chart holds beside the patient's health.
BOOKKEEPING = ABOUT | words(
    "by pid deleted archived activity authorized signed locked completed recorded encounter visit form name "
    "number no code year month day order rank metadata uid owner parent tenant language locale lock token "
    "draft active position sort priority url file path start end"
)

# Beside a sum, these make it a setting, a count or a date.
NO_SUM = (FLAGS - {"total", "non"}) | words(
    "id type status code name hours days count account category method based deduct calculate currency "
    "period start end formula description label enabled employee"
)
# An `id` after one of these kinds is the number that was issued, and not a key.
ISSUED = words("health_id ssn national_id resident_id npi")
# The `ip` of one of these acts is someone's, whatever else its name says: consented_to_service_ip.
ACTS = words("consented consent accepted acceptance agreed signed signup registered submitted")

# Before a role, one of these makes the column a flag, a count or a price.
BEFORE_NO_ROLE = FLAGS | words(
    "as for per all maximum minimum unique number new view edit search ban rename price super time assign "
    "target active inactive deleted expected existing role only"
)

# Even a yes or a no gives these kinds away: has_diabetes, is_homeless.
TOLD_BY_A_FLAG = words(
    "medical health ethnicity belief sexual_orientation nationality criminal_record marital_status"
)
# One of these kinds stays what it is before a preposition. A name does not: students.name_of_school.
QUALIFIED = words("medical marital_status age salary")
PREPOSITIONS = words("in at on to of for during after before since above below")
# The type or status of one of these kinds is the fact itself: disability_type, citizenship_status.
GRADED = words("health marital_status ethnicity belief gender nationality sexual_orientation criminal_record")
GRADES = words("type kind category class status flag")

# After a telling phrase, these leave its meaning alone.
NEUTRAL = words(
    "number num no nr nbr code cd value val text txt str string raw plain full hash hashed digest encrypted "
    "enc normalized normalised formatted canonical lower old new primary secondary alt home work list json "
    "data info details url uri path line name amount usd handle v one two ext extension plus cached part "
    "thumbnail"
)

# These tell one version of a value from another, and so own nothing: users.former_name, name_en.
VARIANTS = words(
    "other former previous original preferred alternate alternative additional short long local native "
    "private official known maiden married english latin common current present permanent en ar kana social "
    "small medium large bn hi zh cn ja ko th ru fr es arabic chinese hindi kanji romaji second third main "
    "personal business office evening daytime night temporary prior extra oth de nl pt thai japanese korean "
    "romanized transliterated phonetic pinyin katakana hiragana ascii upper lowercase clean sanitized masked "
    "bidx entered reported desired expected mobile declared typed ever legacy"
)
# How a value is stored or measured: diabetes_boolean, weight_kg.
_UNITS = words(
    "boolean bool yn ciphertext cents years kg kgs lb lbs cm ft inches mmhg bpm celsius monthly annual "
    "yearly weekly hourly ytd link estimate estimated approx"
)
# Marks that a naming convention puts on every column: fld_name, vchName, birthplace_c.
_MARKS = words("fld vch vc sz c tx ds amt")
NEUTRAL_OR_VARIANT = NEUTRAL | VARIANTS | _UNITS | _MARKS

BESIDE_A_HEADING = NEUTRAL | OWNERS["people"] | words("account mobile cell")

# These say nothing about a table's subject: customers_archive is about customers.
TABLE_ENDINGS = NEUTRAL | words(
    "information archive backup bak copy history master mst mstr temp archived basic dim view vw tbl table "
    "tmp staging export record account detail entry modification revision snapshot import cstm deleted hist "
    "dtl det tb mas"
)

# No other word of two letters is looked for inside a run-together name, where it would be by chance.
SHORT_PIECES = words("id no nr ip is of on at by to cc db pw dt cd nm ac fb hp dl ss rx dx hx bp ph")
# Known only so that run-together names are cut in the right place, or not at all.
GLUE = words(
    "superuser of log message queue outgoing incoming office business company order invoice payment reset "
    "sales skip strip bypass archivos microphone headphone earphone smartphone iphone saxophone pro perso "
    "biz topic picks voicemail callback attribute apprenticeship authorship circuit flagship friendship "
    "internship leadership mentorship ownership partnership scholarship sponsorship stewardship ministry "
    "registry postcard shortage lineage canteen minibus renaissance reconnaissance skipper civil fiscale pos "
    "metaphone homophone xylophone megaphone profiler repost pseudocode extracellular post signup register "
    "creation sign"
)
