"""Programs that change data past knowing. gate watches their output as it does a guarded tool's."""

import re
from collections.abc import Sequence

from gate.intercept.invocation import commands_in, program_name, unwrap

_DECODES = re.compile(
    r"""(?x) (gunzip|zcat|bunzip2|bzcat|unxz|xzcat|unzstd|zstdcat|funzip|unzip|tar|bsdtar|strings|iconv)(\ |$)
    | (gzip|pigz|bzip2|xz|zstd|lz4|brotli|base64|base32|basenc|openssl)\ (.*\ )?
      (-[a-z]*[dD][a-z]?|--dec\w+)(\ |$)
    | xxd\ (.*\ )?-r"""
)
_ENCODES = re.compile(
    r"""(?xs) (base64|base32|basenc|uuencode|xxd|od|hexdump|hd|rev|rot13|openssl)(\ |$)
    | cat\ (.*\ )?(-[a-zA-Z]*[Avet]|--show-(all|nonprinting))[a-zA-Z]*(\ |$)
    | fold\ (.*\ )?-w?\ ?[1-3](\ |$)
    | (jq|yq|python[\d.]*|node|perl|ruby|php)\ .*
      (@base(64|32)\b|explode|b(16|32|64|85)encode|hexlify|\.hex\(|encode_?64|base64_?encode|encode_base64|btoa
       |toString\(.(base64|hex)|rot_?13|::-1|\bord\b|charCodeAt|unpack)"""
)
_RUNS_A_SCRIPT = re.compile(r"(ba|da|z)?sh -\w*c")
_KEEPS_WORDS = {"a-z", "a-za-z", "[a-z]", "[:lower:]", "[:upper:]"}


def is_decoder(argv: Sequence[str]) -> bool:
    return bool(_DECODES.match(_line(argv)))


def is_encoder(argv: Sequence[str]) -> bool:
    """It looks through wrappers such as `xargs`, and into the script of `sh -c`."""
    if not (argv := argv[unwrap(argv, ())[0] :]):
        return False
    if _RUNS_A_SCRIPT.match(_line(argv)):
        return any(is_encoder(words) for script in argv[2:] for words in commands_in(script))
    if program_name(argv[0]) == "tr":
        return _changes_letters(argv[1:])
    return bool(_ENCODES.match(_line(argv))) and not is_decoder(argv)


def _changes_letters(arguments: Sequence[str]) -> bool:
    """Whether `tr` does more to a word than change its case."""
    options = "".join(word for word in arguments if re.fullmatch("-[a-zA-Z]+", word))
    sets = [word.lower() for word in arguments if not re.fullmatch("-[a-zA-Z]+", word)]
    if not sets or (len(sets) == 2 and _KEEPS_WORDS.issuperset(sets)):
        return False
    if "c" in options.lower():
        return not re.search(r"alnum|alpha|print|graph|a-z", sets[0])
    return bool(re.search("[a-z0-9]", re.sub(r"\\(\d+|.)|\[:(space|blank|punct|cntrl):\]", "", sets[0])))


def _line(argv: Sequence[str]) -> str:
    return " ".join([program_name(argv[0]), *argv[1:]])
