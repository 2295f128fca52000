import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate import wordlists
from gate.config.model import Pii
from gate.detect.people import is_persons_name
from gate.detect.values import Detector
from gate.errors import GateError


def marked(text, column="", **pii):
    """The text with <name> and {address} around what is found."""
    for match in reversed(Detector.for_settings(Pii(**pii)).find(text, column)):
        start, end = "<>" if match.type == "name" else "{}"
        text = text[: match.start] + start + text[match.start : match.end] + end + text[match.end :]
    return text


FOUND = [
    "Hi, this is <Marisol Quintero>. I live at {418 Larkspur Ave, Oakland CA 94610}.",
    "Sending receipt to <Tobias Wrenfield>",
    "<Zelda Quill>",
    "<MARY SMITH>",
    "<Daniel Park>",
    "Hi,<John>",
    "<Mary>’s",
    "Spoke with <Priya> about the refund; her husband <Raj> will call back.",
    "Called <Mary>.",
    "Regards,\n<Oluwaseun>",
    "<Will Smith> and <Frank Stone> were late.",
    "Forward it to <Fatima Al-Sayed>, <Sean O'Brien> or <Anne-Marie McDonald>",
    "Approved by <J. Okafor> and <Ann B. Day>",
    "<Ludwig van Beethoven>'s parcel",
    "<Jürgen Müller> und <Анна Иванова>",
    "Left a message for Mr. <Day>",
    "my name is <vitoria>",
    "i gave it to <olga krylova> yesterday",
    "<Quorvina> had lost her card",
    "Our founders: <Vrabek>, <Barrett> and <White>.",
    "<Alvir> left. The desk is <Alvir D. Pušaver>'s.",
    "<John Smith> Refund Request",
    r'"Dear <Ann Lee>,\nyour order"',
    "at {12 High Street, Leeds LS1 4AB} tomorrow",
    "{123 N. Main St. Springfield, IL 62701}",
    "{45 W 34th St, New York, NY 10001}",
    "{7734 Smith Manors Apt. 123}\n{Port Ellery, OH 43011}\nThanks",
    "She left {9021 Hernandez Coves} last year",
    "{42 Wallaby Way, Sydney}",
    "in der {Hauptstraße 12, 10115 Berlin}.",
    "to {31 rue de la Paix} or {Via Roma 131} or {Sludevej 13} or {ul. Długa 5}",
    "she lives at {Aasa 43}",
    "it went to {77 elm street} by mistake",
    "{PO Box 118}",
    "to {Flat 3, 27 Marchmont Road, Edinburgh EH9 1HY} please",
    "{4601 41ST STREET NORTH, ARLINGTON, VA 22207}",
    "{310 Mission Boulevard #APT 174, Union City, CA 94587}",
    "{2802 US Highway 98}",
    "{4500 County Road 12, Elkhart IN}",
    "He left {Unit 4/22 Banksia Cres, Dandenong VIC 3175} last month",
    "could not find {88 W Broadway, New York}",
    "it is {16 larkspur pkwy} now",
    "<Tor Hansen> and <Sarah Slack>",
    "Good morning <Philippa>,",
    "Best,\n<Kofi>",
    "Signed-off-by: <Xu Zhongxing>",
    "Patch by <Martin Panter>.",
    "Caller (<Rustam Aliyev>) could not wait",
    "Hello <Mateo>, it is on its way.",
    "Password reset for <Arjun Malhotra> completed.",
    "pointed out by <Brian Wellington>",
    "Fix the planner (<Masahiko Sawada>, <Oleg Tselebrovskiy>)",
    "Thanks to <Mike FABIAN>",
    "{12 Oak Road}\n2026-01-02 next line",
    "{12 Oak Road}\n1001,next,row",
]


@pytest.mark.parametrize("expected", FOUND)
def test_names_and_streets_are_found(expected):
    assert marked(re.sub("[<>{}]", "", expected)) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("The Martin Guitar Orchestra played", "Lopez and Coleman is a law firm"),
        *("It took 500 ms. Retrying", "Cache Miss Rate", "Git Manual", "See RFC5322", "MR Review"),
        *("Pending Review", "Mark As Read", "Max Retries Exceeded", "Bill To", "HTTP/1.1 404 Not Found"),
        *("Calvin Klein Slim Jeans", "Rose Gold Necklace", "Western Digital 2 TB Hard Drive", "3 Way Switch"),
        *("USB 3 Flash Drive", "12 Inch Square Pan", "San Francisco", "Sierra Leone", "We flew to Florence"),
        *("I work for Wolters Kluwer", "Johnson Inc. sent it", "Wall Street fell", "2 miles of road"),
        *(
            "class Ada(Base): pass",
            "x = Mary.load(JOHN_SMITH)",
            "typedef struct PRLock PRLock;",
            "src/Ann/Lee",
        ),
        *("It runs on Solaris", "the best Kubernetes guide", "12 Route 53 zones", "Turned off by default"),
        *("the globbing performed by Git", "Tor will route it", "We post it to Slack when it is done"),
        *("caller: Cannot load it", "Hi Everyone,", "Customer: Inactive"),
        *("Jenkins is running Ruby on Monday", "200 OK Test Suite 12 passed", "Hi Team, Dear Customer"),
        *(
            "It was sent to Room 4",
            "Seq Scan on users",
            "Huffman coding is used",
            "the last name is required",
        ),
    ],
)
def test_code_titles_statuses_and_places_stay(text):
    assert marked(text) == text


def test_it_can_be_switched_off_or_exempted():
    text = "Ann Lee lives at 12 Oak Road"
    assert marked(text, names_in_text=False) == text
    assert marked(text, type_allowlist=["address"]) == "<Ann Lee> lives at 12 Oak Road"
    assert marked(text, value_allowlist=["ann lee"]) == "Ann Lee lives at {12 Oak Road}"


def test_a_column_of_places_or_an_allowlisted_one_of_names_is_left():
    assert marked("Santa Fe, Ann Lee", "city") == "Santa Fe, Ann Lee"
    assert marked("Ann Lee", "artist_name", column_allowlist=["artist_name"]) == "Ann Lee"
    assert marked("Ann Lee", "notes", column_allowlist=["notes"]) == "<Ann Lee>"


def test_a_whole_value():
    assert all(map(is_persons_name, ["Marisol Quintero", "Lee, Ann", "Ann van Dyke", "Wei Zhang"]))
    assert not any(map(is_persons_name, ["Blue Widget", "Rose Gold", "Acme Corp", "Marisol", ""]))


PIECES = (
    "Ann Lee Mr. my name is van J. e - ' ’ , . 12 Oak Road Apt. Ǆ İ ß ǅx \udc80 \n \0 at Via i hi 94610 CA"
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from([*PIECES.split(" "), *" " * 20]), max_size=14).map("".join), max_size=4)
)
def test_a_cell_gets_the_same_verdict_in_any_company(cells):
    detector = Detector.for_settings(Pii())
    alone = {index: found for index, cell in enumerate(cells) if (found := detector.find(cell))}
    assert detector.find_column(cells) == alone
    assert all(0 <= one.start < one.end <= len(cells[at]) for at, found in alone.items() for one in found)


def test_text_without_a_candidate_loads_no_list():
    code = """
from gate import wordlists
from gate.config.model import Pii
from gate.detect.values import Detector
Detector.for_settings(Pii()).find_column(["Active", "2026-01-02", "all is well", "SKU-12"])
print(wordlists.sources.cache_info().misses)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "0\n"


def test_a_missing_list_is_an_error():
    with pytest.raises(GateError, match="is missing"):
        wordlists.english("no_such_file")
