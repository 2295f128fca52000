"""Tells source code from data, where both are written `name = value` or `name: value`."""

import re

_IDENTIFIER = r"[a-z_$][\w$]*|[A-Z][A-Z\d]*_[A-Z\d_]+|[A-Z][a-z]+(?:[A-Z][a-z\d]+)+"
_EXPRESSION = (
    r"""[(\[{<`&*@!\\|/]|\$[\w{(]|-[a-z-]|\d+\.[a-z]{3,}\b|\.\.\.|(?:self|this|cls)\.|[rfb]{1,2}["']"""
    r"|(?:new|await|typeof|not|lambda|function|async|yield|if) "
    r"|[A-Za-z_][\w.]*(?:[(\[]|<\w|->|::|\?\.| [|?+*%=!<>&]+ )"
    r"|(?![A-Z][a-z]+ )[A-Za-z_][\w.]* (?:if|or|and|as|in|is) "
)
_DECLARATION = (
    r"(?:^|\s)(?:const|let|var|final|static|def|if|return|for|my|local|val|and|or|self\.|this\.)\s*$"
)
# A generated password may start with any sign. Code with all three kinds of character is a call or a path.
_GENERATED = (
    r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])"
    r"(?![\w.$]+(?:\(.*\)|\[.*\]|\.\w+)$|\$[{(].*[})]$)[^\s'\"]{7,}[^\s,;{]"
)
_OF_A_REPR = r"(?<![\w.])(?:id|pk)[=:] ?\d"  # User(id=7, login=ann)


def is_code(text: str, line_start: int, key: int, sign: re.Match[str], end: int) -> bool:
    """Whether the bare value between `sign` and `end` is an expression, a variable or a type."""
    value, name = text[sign.end() : end], text[key : sign.start()]
    before = text[max(line_start, key - 200) : key]
    after = text[end : end + 200].partition("\n")[0].rstrip()
    is_spaced = sign[0].startswith("=") and name.endswith(" ")
    if sign[0] == "=" and name.isupper() and before in ("", "export "):  # a line of an .env file
        return value.startswith(("$", "`"))
    if re.search(r"(?i)pass|pwd|secret", name) and re.fullmatch(_GENERATED, value):
        return False
    if re.match(r"\(\d{2,4}\) ?\d|datetime\.date(?:time)?\(\d", value):  # an area code, or a date's repr
        return False
    if (
        re.match(r"(?:None|True|False|null|nil|true|false)\b", value)
        or re.match(_EXPRESSION, value)
        or value.endswith(("{", "(", "[", ":", "\\"))
    ):
        return True
    is_in_call = re.search(r"[\w\]]\((?:[^()]|\([^()]*\))*$", before) is not None
    is_indented = before[:1] in (" ", "\t")
    is_statement = bool(
        (
            is_spaced
            and (is_indented or before.strip() or "." in name or after.startswith(";") or value.endswith(";"))
        )
        or (is_indented and (after.endswith((",", ";", "(", "{")) or value.endswith((",", ";", ")"))))
        or after.startswith((")", " =", "= "))
        or (is_indented and re.match(r"\w+,(?: |$)", value) is not None)
        or re.search(_DECLARATION, before) is not None
    )
    if not (is_in_call or is_statement) or re.search(_OF_A_REPR, before):
        return re.fullmatch(r"[\w.]+ = .*|[A-Z][a-z]+(?:[A-Z][a-z]+){2,}", value) is not None
    if is_in_call and re.fullmatch(r"[a-z]+\d+\w*", value):
        return False
    first = re.match(rf"(?:{_IDENTIFIER}|[A-Z]\w*(?=\.\w))(?![\w@'])", value)
    return first is not None or (
        is_statement and not is_in_call and re.fullmatch(r"[A-Za-z_]\w*[,;]?", value) is not None
    )
