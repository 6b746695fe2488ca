"""The token patterns, keywords and section names that the LEF and DEF modules share.

The patterns are uncompiled, have no whitespace around them, and spell keywords in uppercase.
"""

# A quoted string, in which a backslash escapes the next character. Compile it with re.DOTALL.
STRING = r'"(?:[^"\\]++|\\.)*+"'
# LEF skips most of its numbers, so its grammar checks each in full.
NUMBER = r"[-+]?(?:\d++\.?+\d*+|\.\d++)(?:E[-+]?\d++)?"
# A token that starts like this is taken for a number, so that `parse_number` reports what is wrong.
NUMBER_START = r"[-+]?+[\d.]"
ORIENTATION = "F?[NSEW]"
PIN_DIRECTION = "(?:INPUT|OUTPUT|INOUT|FEEDTHRU)"
SIGNAL_USE = "(?:SIGNAL|POWER|GROUND|CLOCK|TIEOFF|ANALOG|SCAN|RESET|DATA)"
# A DEF net's `( component pin )`, with a group for each name. A pin's name may have parentheses,
# and the spaces inside the outer ones are optional.
CONNECTION = r"\(\s*(\S+)\s+(\S+(?=\s+\)(?![^\s;]))|\S+?)\s*(?:\+\s*SYNTHESIZED\s*)?\)(?![^\s;])"

# The sections of a DEF, in the order that the format requires.
DEF_SECTIONS = (
    "PROPERTYDEFINITIONS",
    "VIAS",
    "STYLES",
    "NONDEFAULTRULES",
    "REGIONS",
    "COMPONENTS",
    "PINS",
    "PINPROPERTIES",
    "BLOCKAGES",
    "SLOTS",
    "FILLS",
    "SPECIALNETS",
    "NETS",
    "SCANCHAINS",
    "GROUPS",
)
