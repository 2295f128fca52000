"""The small words of English that stand around a name and say whether it is one. No names are listed here."""

from gate.detect.vocabulary.entry import words

# A regex for a capital that starts a word. In some of these ranges, every second letter is lower case.
CAPITAL = "[A-ZÀ-ÖØ-Þ\u0100-\u017d\u0218\u021a\u0386-\u03ab\u0400-\u042f]"

TITLES = words("mr mrs ms mx miss dr prof professor sir dame madam mme mlle herr frau sra rev sgt capt")
PARTICLES = words("van von de der den del della di da do dos das du la le ter ten bin ibn al el")
DETERMINERS = words("a an the this these those each every any some no another its our your their my his")
AUXILIARIES = words("is was has had will would can could did does should must might isn wasn didn doesn won")
_CONNECTIVES = words(
    "and or but nor so if as of in on at to by for from with about into over under after before than that "
    "then when where while why how what who which i me we us you he him she her it they them am are were be "
    "been do have not yes ok re fwd cc via per also please here there now all both just only"
)
_CALENDAR = words(
    "monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun january february "
    "march july september october november december feb mar apr jun jul aug sep sept oct nov dec today "
    "tomorrow yesterday"
)
GREETINGS = words(
    "hi hello hey dear thanks thx cheers regards sincerely welcome bye goodbye sorry congratulations congrats"
)
TIMES_OF_DAY = words("morning afternoon evening")  # greetings, after "good"
SIGN_OFFS = words("best wishes warmly truly faithfully yours")  # greetings, with a comma at a line's end
FUNCTION_WORDS = DETERMINERS | AUXILIARIES | _CONNECTIVES | _CALENDAR | GREETINGS
_JARGON = words("null none true false error warning info debug git makefile grep")
NEVER_NAMES = (FUNCTION_WORDS | TITLES | _JARGON) - {"will"}

# The lists know these as names alone, or as words alone. In a tool's output they are either.
ALSO_NAMES = words(
    "will may june april august jan max min ruby julia ada perl pascal cassandra jenkins travis darwin hugo "
    "claude apache aurora athena mercedes tesla alexa siri meta lambda sigma delta beta alpha nova echo "
    "ninja lua ant mac kafka tor tilde alt camellia jaeger fedora haskell scala dart argo slack karma puma "
    "flink ruff wayland mesa sass tauri"
)

PEOPLE = words(
    "mother father mom mum dad parent son daughter child children kid baby brother sister sibling wife "
    "husband partner spouse fiance fiancee girlfriend boyfriend aunt uncle cousin niece nephew grandma "
    "grandpa grandmother grandfather grandson granddaughter friend neighbor neighbour roommate colleague "
    "coworker boss customer patient guest tenant landlord employee applicant candidate caller passenger "
    "student founder author mister lady man woman boy girl guy person people ceo president senator"
)
# What is done to a person, with the name after it.
ADDRESSING = words(
    "ask asked tell told thank thanked meet met email emailed phoned texted invite invited married hired "
    "interviewed contact contacted remind reminded attn signed"
)
ADDRESSING_PAIRS = frozenset(
    f"{verb} {link}"
    for verbs, links in (
        ("speak spoke spoken speaking talk talked talking chat chatted meeting met married", "to with"),
        ("written signed sung directed performed reviewed approved reported submitted referred", "by"),
        ("founded patch contributed suggested authored acked off", "by"),  # Signed-off-by
        ("thanks according assigned reassigned escalated belongs assistant", "to"),
        ("behalf", "of"),
        ("call calls called", "me him her"),
        ("i", "am m"),
        ("thank", "you"),
        ("this", "is"),
    )
    for verb in verbs.split()
    for link in links.split()
)
# What a person does, with the name before it.
ACTING = words(
    "said says told tells asked wrote writes replied phoned rang emailed texted complained thinks thought "
    "believes feels felt lives lived died born married spent moved met visited loves loved likes liked wants "
    "wanted agreed explained recalled recalls argued claimed who whose"
)

# With one of these before it, or after it, a name is a place's, a company's or a product's.
PLACE_STARTS = words("san santa santo são sao saint st fort port lake mount mt cape los las new north south")
THING_ENDS = words(
    "inc llc ltd plc gmbh corp corporation incorporated company co group holdings partners associates bank "
    "foundation institute university college school hospital clinic museum library center centre hotel "
    "airport station street st avenue ave road rd boulevard square city county island islands bay beach "
    "river valley springs falls heights license licence award prize consortium"
)
# After a name, these are that person's, where another noun would make it a brand: Ann Lee Refund Request.
PAPERWORK = words(
    "order invoice receipt refund payment ticket request account profile report statement contract agreement "
    "application resume passport record records interview appointment complaint claim review onboarding "
    "letter"
)
EMPLOYING = frozenset(
    f"{verb} {link}" for verb in ("work", "works", "worked", "working") for link in ("for", "at")
)
BY_SOFTWARE = frozenset(f"{verb} by" for verb in words("generated powered parsed rendered emitted"))
PLACE_LEADS = words("in at near into around across outside inside")
# After these, the next word is code.
KEYWORDS = words("class def import new struct enum interface extends implements type raise except return")
