"""TMX, and XLIFF 1.2 and 2, streamed. No DTD is loaded and no outside entity is expanded."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from scionmt.corpus.formats.members import MAX_LINE, Member
from scionmt.corpus.formats.units import Unit, unit_pairs
from scionmt.errors import UserError
from scionmt.settings.corpus import Layout
from scionmt.text import Pair

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# Inline elements whose content is the original document's markup, not words.
_CODES = {"bpt", "ept", "ph", "it", "ut"}


def read_tmx(member: Member, languages: Pair, layout: Layout) -> Iterator[Pair]:
    units = (
        {
            variant.get(_LANGUAGE) or variant.get("lang", ""): _text(variant.find("{*}seg"), member)
            for variant in unit.iterchildren("{*}tuv")
        }
        for unit in _elements(member, ("{*}tu",))
    )
    return unit_pairs(units, member.label, languages)


def read_xliff(member: Member, languages: Pair, layout: Layout) -> Iterator[Pair]:
    return unit_pairs(_xliff_units(member), member.label, languages)


def _xliff_units(member: Member) -> Iterator[Unit]:
    for unit in _elements(member, ("{*}trans-unit", "{*}unit")):
        stated = {key: value for outer in unit.iterancestors() for key, value in outer.items()}
        for segment in (
            [unit] if unit.tag.endswith("trans-unit") else unit.iterchildren("{*}segment")
        ):
            source, target = segment.find("{*}source"), segment.find("{*}target")
            # Tools fill an untranslated target with the source, or with a guess.
            if target is None or target.get("state") in ("new", "needs-translation"):
                target = etree.Element("target")
            labels = (
                stated.get("source-language") or stated.get("srcLang") or "an unnamed source",
                stated.get("target-language")
                or stated.get("trgLang")
                or target.get(_LANGUAGE)
                or "an unnamed target",
            )
            yield dict(zip(labels, (_text(source, member), _text(target, member)), strict=True))


def _elements(member: Member, tags: tuple[str, ...]) -> Iterator[Any]:
    """Each is dropped from the tree once it has been used, so memory stays flat."""
    with member.open() as stream:
        safe: dict[str, Any] = {
            "resolve_entities": "internal",
            "load_dtd": False,
            "no_network": True,
        }
        try:
            for _, element in etree.iterparse(
                stream, tag=tags, remove_comments=True, remove_pis=True, **safe
            ):
                yield element
                for node in (element, *element.iterancestors()):
                    while node.getprevious() is not None:
                        del node.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise UserError(f"{member.label}, line {error.lineno}: bad XML: {error.msg}") from None


def _text(element: Any, member: Member) -> str:
    if element is None:
        return ""
    text = element.text or ""
    for child in element:
        if not isinstance(child.tag, str):
            raise UserError(
                f"{member.label}, line {element.sourceline}: the entity {child.text} is "
                "not defined in the file"
            )
        text += ("" if child.tag.rpartition("}")[2] in _CODES else _text(child, member)) + (
            child.tail or ""
        )
    if len(text) > MAX_LINE:
        raise UserError(
            f"{member.label}, line {element.sourceline}: longer than the limit of "
            f"{MAX_LINE:,} characters"
        )
    return text
