"""A user's XML file as a tree. It can name no other file, and cannot expand."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from oraq_data.errors import OraqError
from oraq_data.files import read_text

MAX_BYTES = 2**30
MAX_ELEMENTS = 10_000_000
MAX_DEPTH = 32


def read_xml(path: Path) -> Element:
    if path.stat().st_size > MAX_BYTES:
        raise OraqError(f"{path} is larger than the limit of 1 GiB. Export it in parts.")
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = elements = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, elements
        depth, elements = depth + 1, elements + 1
        if depth > MAX_DEPTH:
            raise OraqError(f"{path} is nested more than {MAX_DEPTH} levels deep.")
        if elements > MAX_ELEMENTS:
            raise OraqError(f"{path} has more than {MAX_ELEMENTS:,} elements. Export it in parts.")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    # Entities can only be declared there, so this refuses all of them.
    def refuse_doctype(*_: object) -> None:
        raise OraqError(f"{path} has a DOCTYPE, which is not read for safety. Take it out.")

    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = refuse_doctype
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(read_text(path).lstrip(), True)
    except expat.ExpatError as error:
        raise OraqError(f"{path} is not valid XML: {error}.") from None
    return builder.close()
