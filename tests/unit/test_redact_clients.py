"""The rarer output modes of clients, as they print them. «value|type» marks what must be replaced."""

import pytest

from gate.redact import redact
from tests.unit.test_redact_formats import NO_SUMMARY, after, before, in_pieces

SQL = "select id, last_name, plan from members"
LI, WU = "«Dulgarroxy|name»", "«Krabbetzor|name»"
RESULTS = [
    "\\begin{tabular}{r | l | l}\n\\textit{id} & \\textit{last\\_name} & \\textit{plan} \\\\\n\\hline\n"
    f"1 & {LI} & gold \\\\\n2 & «Q \\& Z|name» &  \\\\\n3 &  & tin \\\\\n\\end{{tabular}}\n\n"
    "\\noindent (3 rows) \\\\\n",
    "\\begin{longtable}{r | l | l}\n"
    + "\\small\\textbf{\\textit{id}} & \\small\\textbf{\\textit{last\\_name}} & "
    "\\small\\textbf{\\textit{plan}} "
    "\\\\\n\\midrule\n\\endhead\n"
    * 2
    + f"\\raggedright{{1}}\n&\n\\raggedright{{{LI}}}\n&\n\\raggedright{{gold}} \\tabularnewline\n"
    "\\end{longtable}\n",
    '\n[options="header",cols=">l,<l,<l",frame="none"]\n|====\n^l|id ^l|last_name ^l|plan\n'
    f"|1 |{LI} |gold\nleaf\n|2 |{WU} |\n|====\n\n....\n(2 rows)\n....\n",
    f"id\x1flast_name\x1fplan\x1e1\x1f{LI}\x1fgold\nleaf\x1e2\x1f{WU}\x1f\x1e",
    f'"id" "last_name" "plan"\n"1" "{LI}" "gold"\n"2" "«\\303\\213lzbiq|name»" ""\n',
    f"id  last_name   plan\n--  ----------  ----\n1   {LI}  gold\n                leaf\n\n2   {WU}  tin \n",
]
HTML = [
    '<table border="1">\n  <tr>\n    <th align="center">id</th>\n    <th align="center">last_name</th>\n'
    '    <th align="center">plan</th>\n  </tr>\n  <tr valign="top">\n    <td align="right">1</td>\n'
    f'    <td align="left">{LI}</td>\n    <td align="left">gold</td>\n  </tr>\n</table>\n'
    "<p>(1 row)<br />\n</p>\n",
    "<TABLE BORDER=1><TR><TH>id</TH><TH>last_name</TH><TH>plan</TH></TR>"
    f"<TR><TD>1</TD><TD>{LI}</TD><TD>gold</TD></TR></TABLE>",
]
WITHOUT_SQL = [
    f"first_name «Vrenk Jo|name»\nlast_name {LI}\nplan gold\n",
    f'"1-1","last_name","{LI}","plan","gold","1-2","last_name","{WU}"\n',
    f'[["1-1",["last_name","{LI}","plan","gold"]],["1-2",["plan","tin","dob","«1984-03-09|dob»"]]]\n',
    f'["0",["first_name","«Vrenk|name»","last_name","{LI}","plan","gold"]]\n',
    f'{{"result":["plan","gold","last_name","{LI}"]}}',
    f"  id\tlast_name \tplan\tnote\n   1\t{LI}\tgold\n   2\t{WU}\ttin \tlate\n",
    "┌────────────┬────────────┐\n│ cust_surna │ plan_label │\n├────────────┼────────────┤\n"
    f"│ {LI} │ gold leafs │\n└────────────┴────────────┘\n",
    "┌───────────┬─────────┬────────────┐\n│  Column   │  Type   │   Row 1    │\n"
    "├───────────┼─────────┼────────────┤\n│ id        │ int32   │          1 │\n"
    f"│ last_name │ varchar │ {LI} │\n│ plan      │ varchar │       gold │\n"
    "└───────────┴─────────┴────────────┘\n",
    f",0,1\nid,1,2\nlast_name,{LI},{WU}\nplan,gold,tin\n",
    # A name beside one word is also read as a label with its value.
    f"rec.array([(1, '{LI}', 'gold'),\n           (2, '{WU}', nan)],\n"
    "          dtype=[('id', '<i8'), ('last_name', '«O|name»'), ('plan', 'O')])\n",
]
HARMLESS = [
    '["first_name","last_name","email","createdAt"]',
    '{"required":["email","password"],"order":["lastName","firstName"]}',
    "account  balance\n-------  -------\nsavings  1200.50\n",
    "email is required\npassword must be longer\n",
]


@pytest.mark.parametrize("case", RESULTS + HTML + WITHOUT_SQL + HARMLESS)
def test_only_the_marked_values_change(case):
    assert redact(before(case), pii=NO_SUMMARY).text.split() == after(case).split()


@pytest.mark.parametrize("sql", [SQL, "select * from members"])
@pytest.mark.parametrize("case", RESULTS + HTML)
def test_with_the_sql_the_other_columns_stay(case, sql):
    assert redact(before(case), sql=[sql], pii=NO_SUMMARY).text.split() == after(case).split()


@pytest.mark.parametrize("size", [1, 7, 40])
@pytest.mark.parametrize("case", RESULTS)
def test_the_size_of_the_pieces_does_not_matter(case, size):
    assert in_pieces(before(case), size) == redact(before(case)).text


def test_rows_of_html_without_their_header_go_whole():
    done = redact("<TR><TD>1</TD>\n<TD>Dulgarro</TD>\n<TD>gold</TD>\n</TR>\n", sql=[SQL])
    assert "Dulgarro" not in done.text
