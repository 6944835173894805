"""The one form that text has inside scionmt, and what in it is not language."""

import re
import unicodedata

Pair = tuple[str, str]

# No alternative crosses a line, so this may run over many sentences at once.
PLACEHOLDER = re.compile(
    r"""
      %(?:[A-Z][A-Z_]{2,}%?                                         # %PRODUCTNAME
         |(?<!\d%)(?:\d+\$|\([\w.-]+\))?[-+\#0]?\d*(?:\.\d+)?l{0,2}[sdifuxgrcSD@]  # %s %1$d %(n)s
         |\d+(?!\d))                                                # %1
    | \{\{\ ?[\w.$-]+\ ?\}\}                                        # {{ name }}
    | \{\ ?[\w.$-]*(?:[:!][^{}\s]{1,12})?\ ?\}                      # {name} { $n } {0:.2f}
    | \$(?:\{[\w.]+\}|\(\w+\)|[A-Za-z_][A-Za-z0-9_]*\$?)            # ${name} $(ARG1) $name
    | </?[A-Za-z][\w-]*(?:\ [\w-]+=(?:"[^"\n<>]*"|'[^'\n<>]*'))*\ ?/?>  # <b> <a href="...">
    """,
    re.VERBOSE,
)


def normalise(text: str) -> str:
    """NFC, with one space for each run of white space and none at the ends."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def tags_for(style: str, source: str, target: str) -> tuple[str, ...]:
    """What stands before a sentence that is to be translated from `source` into `target`."""
    return {
        "none": (),
        "target": (f"<to {target}>",),
        "both": (f"<from {source}>", f"<to {target}>"),
    }[style]
