"""The grammar of DEF statements, checked so that none is skipped or merged with the next.

The patterns count tokens and check keywords. Numbers and names are checked where they are read.
"""

import re
from typing import NamedTuple

from ..parsing.line_reader import Cursor, RecordError
from .syntax import DEF_SECTIONS, NUMBER_START, ORIENTATION, PIN_DIRECTION, SIGNAL_USE, STRING

_STRING = rf"{STRING}\s*+"
# A bare `-` starts the next record, and `+` the next clause.
_NAME = r"(?!\+|-\s)\S++\s*+"
_SIGN_IN_NAME = r"-(?!\s)|(?<!\s)-|(?<![\s)])\+|[-+](?=\S*+\s++\)|\S*+\s++[^\s(]++\s++\))"
_NUMBER = rf"{NUMBER_START}[^\s()]*+\s*+"
_POINT = r"\(\s*+[^\s()]++\s++[^\s()]++\s*+\)\s*+"
_ORIENTATION = r"\w++\s*+"
_VALUES = rf"(?:{_STRING}|{_NAME})*+"
_NUMBERS_AND_LAYER = rf"{_NUMBER}(?:LAYER\s++{_NAME})?"
# After a missing semicolon, the next statement would match as further names. No property or layer
# can have one of these names, so the list omits the sections that rarely come next, such as SLOTS.
_NO_STATEMENT = r"(?!(?:ROW|TRACKS|GCELLGRID|DIEAREA|VIAS|COMPONENTS|REGIONS|PINS|NETS|END)\s)"
_PROPERTIES = rf"(?:{_NO_STATEMENT}{_NAME}(?:{_STRING}|{_NAME}))++"
_USE = rf"{SIGNAL_USE}\b\s*+"
_PIN_LAYER = rf"{_NAME}(?:(?:MASK|SPACING|DESIGNRULEWIDTH)\s++{_NUMBER})*+"
_SHAPES = rf"(?:RECT\s*+{_POINT * 2}|POLYGON\s*+(?:{_POINT}){{3,}}+)++"
_STATUS_CLAUSES = {"PLACED FIXED COVER": _POINT + _ORIENTATION}


class _SyntaxRule(NamedTuple):
    """The syntax of one statement: a head, any number of `+ KEYWORD ...` clauses, and a tail.

    Attributes:
        usage: a description of the syntax, for error messages.
        head: matches the text before the first clause.
        clause: matches one clause.
        statement: matches the head, the clauses and the tail.
    """

    usage: str
    head: re.Pattern[str]
    clause: re.Pattern[str]
    statement: re.Pattern[str]


def _compile_rule(
    usage: str, head: str, clauses: dict[str, str] | None = None, tail: str = ""
) -> _SyntaxRule:
    """Return the compiled syntax of a statement.

    Args:
        usage: a description of the syntax, for error messages.
        head: a pattern for the text between the first token and the first clause.
        clauses: maps space-separated clause keywords to a pattern for their arguments.
        tail: a pattern for the text after the last clause.
    """
    alternatives = (
        rf"(?:{'|'.join(keywords.split())})\b\s*+{arguments}"
        for keywords, arguments in (clauses or {}).items()
    )
    clause = rf"\+\s*+(?:{'|'.join(alternatives)})" if clauses else "(?!)"
    head = rf"\S++\s*+{head}"
    patterns = head, clause, f"{head}(?:{clause})*+{tail}"
    flags = re.IGNORECASE | re.DOTALL
    return _SyntaxRule(usage, *(re.compile(pattern, flags) for pattern in patterns))


_ONE_ARGUMENT = _compile_rule("one argument", f"(?:{_STRING}|{_NAME})")
_REPETITION = rf"{_NUMBER}DO\s++{_NUMBER}STEP\s++{_NUMBER}"
_RULES = {
    **dict.fromkeys(
        ("VERSION", "DESIGN", "TECHNOLOGY", "NAMESCASESENSITIVE", "DIVIDERCHAR", "BUSBITCHARS"),
        _ONE_ARGUMENT,
    ),
    **dict.fromkeys(("ARRAY", "FLOORPLAN"), _ONE_ARGUMENT),
    **dict.fromkeys(("HISTORY", "BEGINEXT"), _compile_rule("any text", ".*")),
    **dict.fromkeys(
        ("COMPONENTMASKSHIFT", "CANPLACE", "CANNOTOCCUPY"),
        _compile_rule("names and numbers", f"(?:{_NO_STATEMENT}{_NAME})++"),
    ),
    "UNITS": _compile_rule("UNITS DISTANCE MICRONS count", rf"DISTANCE\s++MICRONS\s++{_NAME}"),
    "DIEAREA": _compile_rule("DIEAREA and two or more points", f"(?:{_POINT}){{2,}}+"),
    "ROW": _compile_rule(
        "ROW name site x y orientation [DO columns BY rows [STEP dx dy]]",
        rf"{_NAME * 2}{_NUMBER * 2}{ORIENTATION}\b\s*+"
        rf"(?:DO\s++{_NUMBER}BY\s++{_NUMBER}(?:STEP\s++{_NUMBER * 2})?)?",
        {"PROPERTY": _PROPERTIES},
    ),
    "TRACKS": _compile_rule(
        "TRACKS X|Y start DO count STEP space [MASK number [SAMEMASK]] [LAYER names]",
        rf"[XY]\s++{_REPETITION}(?:MASK\s++{_NUMBER}(?:SAMEMASK\b\s*+)?)?"
        rf"(?:LAYER\b\s*+(?:{_NO_STATEMENT}{_NAME})*+)?",
    ),
    "GCELLGRID": _compile_rule(
        "GCELLGRID X|Y start DO count STEP space", rf"[XY]\s++{_REPETITION}"
    ),
    "COMPONENTS": _compile_rule(
        "- name master, and then clauses such as + PLACED ( x y ) N",
        _NAME * 2,
        {
            **_STATUS_CLAUSES,
            "UNPLACED": f"(?:{_POINT}{_ORIENTATION})?",
            "SOURCE EEQMASTER MASKSHIFT WEIGHT": _NAME,
            "HALO": rf"(?:SOFT\s++)?(?:{_NUMBER})*+",
            "ROUTEHALO": _NAME * 3,
            "REGION": f"(?:(?:{_POINT})++|{_NAME})",
            "PROPERTY": _PROPERTIES,
            "GENERATE FOREIGN": _VALUES,
        },
    ),
    "PINS": _compile_rule(
        "- name, and then clauses such as + NET name",
        _NAME,
        {
            **_STATUS_CLAUSES,
            "SPECIAL PORT UNPLACED": "",
            "NET SUPPLYSENSITIVITY GROUNDSENSITIVITY ANTENNAMODEL": _NAME,
            "DIRECTION": rf"{PIN_DIRECTION}\b\s*+",
            "USE": _USE,
            "NETEXPR": _STRING,
            "LAYER": _PIN_LAYER + _POINT * 2,
            "POLYGON": f"{_PIN_LAYER}(?:{_POINT}){{3,}}+",
            "VIA": _PIN_LAYER + _POINT,
            "ANTENNAPINPARTIALMETALAREA ANTENNAPINPARTIALMETALSIDEAREA ANTENNAPINPARTIALCUTAREA "
            "ANTENNAPINGATEAREA ANTENNAPINDIFFAREA ANTENNAPINMAXAREACAR ANTENNAPINMAXSIDEAREACAR "
            "ANTENNAPINMAXCUTCAR": _NUMBERS_AND_LAYER,
            "PROPERTY": _PROPERTIES,
        },
    ),
    "NETS": _compile_rule(
        "- name, ( component pin ) for each connection, and then clauses such as + USE SIGNAL",
        rf"{_NAME}(?:[^-+]++|{_SIGN_IN_NAME}|\+\s*+SYNTHESIZED\b)*+",
        {
            "USE": _USE,
            "WEIGHT SOURCE FREQUENCY ORIGINAL PATTERN XTALK ESTCAP STYLE NONDEFAULTRULE "
            "SHIELDNET": _NAME,
            "FIXEDBUMP": "",
            "ROUTED FIXED COVER NOSHIELD": f"(?:[^-+]++|{_SIGN_IN_NAME})*+",
            "SUBNET VPIN": _VALUES,
            "PROPERTY": _PROPERTIES,
        },
    ),
    "BLOCKAGES": _compile_rule(
        "- PLACEMENT or - LAYER name, then clauses, then RECT or POLYGON with points",
        rf"(?:PLACEMENT\b\s*+|LAYER\s++{_NAME})",
        {
            "SOFT PUSHDOWN SLOTS FILLS EXCEPTPGNET": "",
            "PARTIAL SPACING DESIGNRULEWIDTH MASK": _NUMBER,
            "COMPONENT": _NAME,
        },
        _SHAPES,
    ),
    "REGIONS": _compile_rule(
        "- name, two points for each rectangle, and then + TYPE FENCE or + TYPE GUIDE",
        f"{_NAME}(?:{_POINT})++",
        {"TYPE": _NAME, "PROPERTY": _PROPERTIES},
    ),
    "GROUPS": _compile_rule(
        "- name, its members, and then + REGION name",
        _NAME + _VALUES,
        {
            "REGION": f"(?:(?:{_POINT})++|{_NAME})",
            "SOFT": _VALUES,
            "PROPERTY": _PROPERTIES,
        },
    ),
}
_SECTION_HEADING = _compile_rule("the section's name and a count", _NUMBER)
_SKIPPED_RECORD = _compile_rule(
    "a record that starts with '-'", rf'(?:[^-"]++|{_STRING}|-(?!\s)|(?<!\s)-|")*+'
)
_NEXT_STATEMENT = re.compile(rf"(?:-|END|{'|'.join([*_RULES, *DEF_SECTIONS])})\s", re.IGNORECASE)


def check_statement(cursor: Cursor, keyword: str, statement: str) -> None:
    """Raise RecordError unless the top-level `statement` at `cursor` is valid for `keyword`."""
    if keyword not in _RULES:
        raise RecordError(f"unknown statement {keyword[:40]!r}")
    _check_syntax(cursor, _RULES[keyword], keyword, statement)


def check_section_heading(cursor: Cursor, section: str, statement: str) -> None:
    """Raise RecordError unless the `statement` at `cursor` is the name `section` and a count."""
    _check_syntax(cursor, _SECTION_HEADING, section, statement)


def check_record(cursor: Cursor, section: str, statement: str) -> None:
    """Raise RecordError unless `statement`, at `cursor`, is one well-formed record of `section`."""
    rule = _RULES.get(section, _SKIPPED_RECORD)
    if not rule.statement.fullmatch(statement):
        _check_syntax(cursor, rule, section, statement)


def _check_syntax(cursor: Cursor, rule: _SyntaxRule, keyword: str, statement: str) -> None:
    """Raise RecordError, naming `keyword`, unless `statement` matches `rule`.

    Before raising, move `cursor` from the start of `statement` to the position of the error.
    """
    if rule.statement.fullmatch(statement):
        return
    valid_end = 0
    match = rule.statement.match(statement) or rule.head.match(statement)
    while match:
        valid_end = match.end()
        match = rule.clause.match(statement, valid_end)
    if valid_end and _NEXT_STATEMENT.match(statement, valid_end):
        cursor.position += len(statement[:valid_end].rstrip()) - 1
        next_token = statement[valid_end:].split()[0]
        raise RecordError(f"a {keyword} statement lacks its ';' before {next_token!r}")
    excerpt = " ".join(statement[valid_end : valid_end + 200].split())[:60]
    if excerpt:
        cursor.position += valid_end
    raise RecordError(f"malformed {keyword} statement at {excerpt or ';'!r}: expected {rule.usage}")
