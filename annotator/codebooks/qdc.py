"""REFI-QDA codebooks (.qdc), as MAXQDA, NVivo and ATLAS.ti exchange them. A dimension is a parent that is not coded."""

import re
import uuid
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from annotator.codebooks.book import Book
from annotator.formats import source

NAMESPACE = "urn:QDA-XML:codebook:1.0"
CODE = "{*}Code"
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def is_qdc(data: bytes) -> bool:
    return b"urn:QDA-XML" in data[:2000].replace(b"\0", b"")


def read(data: bytes, language: str) -> list[dict[str, str]]:
    """Every codable code. The topmost parent names its dimension, and a repeated name gets its parent's in front."""
    source.check_size(len(data))
    root = source.parse_xml(source.decode(data))
    parents = {child: parent for parent in root.iter() for child in parent.findall(CODE)}
    found = [
        (top, code)
        for top in root.findall(f".//{{*}}Codes/{CODE}")
        for code in (top, *top.findall(f".//{CODE}"))
        if code.get("isCodable") not in ("false", "0")
    ]
    uses = Counter(code.get("name", "").casefold() for _, code in found)
    entries = []
    for top, code in found:
        name, colour = code.get("name", ""), code.get("color", "")
        if uses[name.casefold()] > 1 and parents[code].get("name"):
            name = f"{parents[code].get('name', '')[:40]} > {name}"
        entries.append(
            {
                "code": name,
                "colour": re.sub(r"(\w)", r"\1\1", colour) if len(colour) == 4 else colour,
                f"dimension_{language}": top.get("name", "") if top.find(CODE) is not None else "",
                f"definition_{language}": code.findtext("{*}Description", "").strip(),
            }
        )
    return entries


def guid(*parts: object) -> str:
    """The same for the same object in every export."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, "codealoud:" + "/".join(map(str, parts))))


def codes_element(book: Book) -> Element:
    codes, study = Element("Codes"), book.version.study.created.isoformat()
    for dimension in book.dimensions:
        parent = SubElement(codes, "Code", guid=guid(study, "dimension", dimension.id), name=dimension.title)
        parent.set("isCodable", "false")
        for code in dimension.codes:
            element = SubElement(parent, "Code", guid=guid(study, "code", code.id), name=code.name, color=code.colour)
            element.set("isCodable", "true")
            if description := "\n".join(filter(None, [code.definition, code.rules])):
                SubElement(element, "Description").text = description
    return codes


def to_bytes(root: Element) -> bytes:
    indent(root)
    return ('<?xml version="1.0" encoding="utf-8"?>\n' + NOT_IN_XML.sub(" ", tostring(root, "unicode"))).encode()


def write(book: Book) -> bytes:
    root = Element("CodeBook", xmlns=NAMESPACE, origin="CodeAloud")
    root.append(codes_element(book))
    return to_bytes(root)
