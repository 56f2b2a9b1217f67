"""An XMP file, of which only the properties that are set ever change."""

import errno
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from photosite.edit.paths import Plain
from photosite.errors import PhotositeError
from photosite.store.atomic import write_atomically

Element = etree._Element

LARGEST_BYTES = 32 * 2**20
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
DESCRIPTION, ABOUT, SEQUENCE, ITEM = (f"{{{RDF}}}{name}" for name in ("Description", "about", "Seq", "li"))
LISTS = (SEQUENCE, f"{{{RDF}}}Bag", f"{{{RDF}}}Alt")
EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{RDF}">\n </rdf:RDF>\n</x:xmpmeta>'.encode()


class Xmp:
    def __init__(self, path: Path) -> None:
        self.path, self.exists = path, True
        try:
            if path.stat().st_size > LARGEST_BYTES:
                raise self.fault("is larger than the limit of 32 MB")
            data = path.read_bytes()
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENAMETOOLONG):
                raise self.fault(f"cannot be read ({error.strerror})") from error
            data, self.exists = b"", False
        try:
            parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
            self._root = etree.fromstring(data.strip() or EMPTY, parser)
        except etree.XMLSyntaxError as error:
            raise self.fault(f"is not valid XML ({error.msg})") from error
        rdf = next(self._root.iter(f"{{{RDF}}}RDF"), None)
        if rdf is None:
            raise self.fault("is not XMP")
        self._rdf = rdf

    def fault(self, what: str) -> PhotositeError:
        return PhotositeError(f"{self.path.name} {what}")

    def properties(self, namespace: str) -> dict[str, Plain]:
        """By their local names. Lists become lists, and structures dictionaries."""
        descriptions = reversed(self._rdf.findall(DESCRIPTION))
        return {name: value for node in descriptions for name, value in _fields(node, namespace)}

    def set(self, prefix: str, namespace: str, name: str, value: Plain) -> None:
        """None removes the property."""
        key, descriptions = f"{{{namespace}}}{name}", self._rdf.findall(DESCRIPTION)
        holders = [node for node in descriptions if key in node.attrib]
        for node in descriptions:
            node.attrib.pop(key, "")
            for element in node.findall(key):
                node.remove(element)
        if value is not None:
            holders += [node for node in descriptions if namespace in node.nsmap.values()]
            if not holders:
                about = descriptions[0].get(ABOUT, "") if descriptions else ""
                holders.append(etree.SubElement(self._rdf, DESCRIPTION, {ABOUT: about}, {prefix: namespace}))
                holders[0].tail = "\n "
            _put(holders[0], namespace, name, value)

    def drop(self, namespace: str) -> None:
        """Removes its properties and its declaration."""
        for name in self.properties(namespace):
            self.set("", namespace, name, None)
        declared = {each for node in self._root.iter("{*}*") for each in node.nsmap.items()}
        if any(uri == namespace for _, uri in declared):
            etree.cleanup_namespaces(
                self._root, None, [prefix for prefix, uri in declared if prefix and uri != namespace]
            )

    def save(self, path: Path) -> None:
        # Replacing a file asks only for the folder's permission, and the superuser has every one.
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP)):
            raise PermissionError(errno.EACCES, "it is read-only")
        write_atomically(path, etree.tostring(self._root.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n")


def _fields(node: Element, namespace: str) -> Iterator[tuple[str, Plain]]:
    """XMP allows a field as an attribute or as an element."""
    start = f"{{{namespace}}}"
    for key, text in node.attrib.items():
        if str(key).startswith(start):
            yield str(key)[len(start) :], str(text)
    for child in node.iterchildren(f"{start}*"):
        yield child.tag[len(start) :], _value(child, namespace)


def _value(node: Element, namespace: str) -> Plain:
    for child in node.iterchildren(*LISTS):
        return [_value(item, namespace) for item in child.iterchildren(ITEM)]
    holder = next(node.iterchildren(DESCRIPTION), node)
    return dict(_fields(holder, namespace)) or node.text or ""


def _put(holder: Element, namespace: str, name: str, value: Plain) -> None:
    if isinstance(value, str):
        holder.set(f"{{{namespace}}}{name}", value)
    else:
        _fill(etree.SubElement(holder, f"{{{namespace}}}{name}"), namespace, value)


def _fill(node: Element, namespace: str, value: Plain) -> None:
    if isinstance(value, list):
        sequence = etree.SubElement(node, SEQUENCE)
        for item in value:
            _fill(element := etree.SubElement(sequence, ITEM), namespace, item)
            element.tail = "\n"
    elif isinstance(value, dict):
        description = etree.SubElement(node, DESCRIPTION)
        for name, field in value.items():
            _put(description, namespace, name, field)
    else:
        node.text = value
