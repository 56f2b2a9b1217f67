"""An XMP file, of which only the properties that are set ever change."""

import errno
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from pathlib import Path

from lxml import etree

from photosite.edit.paths import Plain
from photosite.errors import PhotositeError
from photosite.store.atomic import write_atomically

Element = etree._Element

LARGEST_BYTES = 32 * 2**20
# The raw's name may leave no room for a sidecar's, which Windows calls invalid.
ABSENT = (errno.ENOENT, errno.ENAMETOOLONG, *[errno.EINVAL] * (os.name == "nt"))
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
DESCRIPTION, ABOUT, SEQUENCE, ITEM = (f"{{{RDF}}}{name}" for name in ("Description", "about", "Seq", "li"))
LISTS = (SEQUENCE, BAG := f"{{{RDF}}}Bag", ALTERNATIVES := f"{{{RDF}}}Alt")
LANGUAGE, DEFAULT_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang", "x-default"
EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{RDF}">\n </rdf:RDF>\n</x:xmpmeta>'.encode()


class Xmp:
    def __init__(self, path: Path, data: bytes | None = None) -> None:
        """`data` is a packet from inside the file, and without it the file is read."""
        self.path, self.exists = path, True
        if data is None:
            data = self._read()
        self.data = data
        """As it was last read or saved."""
        try:
            parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
            self._root = etree.fromstring(_unpadded(data) or EMPTY, parser)
        except etree.XMLSyntaxError as error:
            raise self.fault(f"is not valid XML ({error.msg})") from error
        rdf = next(self._root.iter(f"{{{RDF}}}RDF"), None)
        if rdf is None:
            raise self.fault("is not XMP")
        self._rdf = rdf

    def _read(self) -> bytes:
        try:
            if self.path.stat().st_size > LARGEST_BYTES:
                raise self.fault("is larger than the limit of 32 MB")
            return self.path.read_bytes()
        except OSError as error:
            if error.errno not in ABSENT:
                raise self.fault(f"cannot be read ({error.strerror})") from error
        self.exists = False
        return b""

    def fault(self, what: str) -> PhotositeError:
        return PhotositeError(f"{self.path.name} {what}")

    def properties(self, namespace: str) -> dict[str, Plain]:
        """By their local names. Lists become lists, and structures dictionaries."""
        descriptions = reversed(self._rdf.findall(DESCRIPTION))
        return {name: value for node in descriptions for name, value in _fields(node, namespace)}

    def texts(self, namespace: str, name: str) -> list[str] | None:
        """The items of a list, the default language first, or a single text. None if the property is absent."""
        key = f"{{{namespace}}}{name}"
        for node in self._rdf.iterchildren(DESCRIPTION):
            if (text := node.get(key)) is not None:
                return [text]
            for element in node.iterchildren(key):
                items = sorted(element.iter(ITEM), key=lambda item: item.get(LANGUAGE) != DEFAULT_LANGUAGE)
                return [_text(item) for item in (items if len(element) else [element])]
        return None

    def set(self, prefix: str, namespace: str, name: str, value: Plain) -> None:
        """None removes the property."""
        holders = self._remove(f"{{{namespace}}}{name}")
        if value is not None:
            _put(holders[0] if holders else self._holder(prefix, namespace), namespace, name, value)

    def set_list(self, prefix: str, namespace: str, name: str, kind: str, texts: Sequence[str]) -> list[Element]:
        self._remove(key := f"{{{namespace}}}{name}")
        container = etree.SubElement(etree.SubElement(self._holder(prefix, namespace), key), kind)
        for text in texts:
            etree.SubElement(container, ITEM).text = text
        return list(container)

    def set_default_language(self, prefix: str, namespace: str, name: str, text: str) -> None:
        """Translations stay, but for those that only repeated the old text."""
        items = self._rdf.iterfind(f"{DESCRIPTION}/{{{namespace}}}{name}/{ALTERNATIVES}/{ITEM}")
        old = (self.texts(namespace, name) or [""])[0]
        others = {item.get(LANGUAGE, ""): item.text for item in items if item.text and item.text != old}
        texts = {DEFAULT_LANGUAGE: text} | {language: each for language, each in others.items() if language and text}
        items_now = self.set_list(prefix, namespace, name, ALTERNATIVES, list(texts.values()))
        for item, language in zip(items_now, texts, strict=True):
            item.set(LANGUAGE, language)

    def take_from(self, other: Xmp, wanted: Callable[[str, str], bool]) -> None:
        """Copies the properties that are wanted, by namespace and name, over any that are here."""
        for node in other._rdf.iterchildren(DESCRIPTION):
            prefixes = {uri: prefix for prefix, uri in node.nsmap.items()}
            for key, text in node.attrib.items():
                name = etree.QName(key)
                if name.namespace and wanted(name.namespace, name.localname):
                    self.set(prefixes.get(name.namespace) or "", name.namespace, name.localname, str(text))
            for element in node.iterchildren("{*}*"):
                name = etree.QName(element)
                if name.namespace and wanted(name.namespace, name.localname):
                    self._remove(element.tag)
                    self._holder(element.prefix or "", name.namespace).append(copied := deepcopy(element))
                    etree.strip_elements(copied, etree.Entity, with_tail=False)

    def _remove(self, key: str) -> list[Element]:
        """Returns the descriptions that had it as an attribute."""
        holders = [node for node in self._rdf.iterchildren(DESCRIPTION) if node.attrib.pop(key, "")]
        for element in self._rdf.findall(f"{DESCRIPTION}/{key}"):
            element.getparent().remove(element)  # type: ignore[union-attr]
        return holders

    def _holder(self, prefix: str, namespace: str) -> Element:
        descriptions = self._rdf.findall(DESCRIPTION)
        for node in descriptions:
            if namespace in node.nsmap.values():
                return node
        about = descriptions[0].get(ABOUT, "") if descriptions else ""
        node = etree.SubElement(self._rdf, DESCRIPTION, {ABOUT: about}, {prefix or "other": namespace})
        node.tail = "\n "
        return node

    def drop(self, namespace: str) -> None:
        """Removes its properties and its declaration."""
        for name in self.properties(namespace):
            self.set("", namespace, name, None)
        declared = {each for node in self._root.iter("{*}*") for each in node.nsmap.items()}
        if any(uri == namespace for _, uri in declared):
            etree.cleanup_namespaces(
                self._root, None, [prefix for prefix, uri in declared if prefix and uri != namespace]
            )

    def change_single_texts(self, change: Callable[[str], str]) -> None:
        """All but the items of lists."""
        for node in self._rdf.iterdescendants("{*}*"):
            node.attrib.update({key: change(str(text)) for key, text in node.attrib.items()})
            if node.text and node.tag != ITEM:
                node.text = change(node.text)

    def text(self) -> str:
        """Empty if it says nothing."""
        return etree.tostring(self._root, encoding="unicode") if len(self._rdf) else ""

    def save(self, path: Path) -> None:
        # Replacing a file asks only for the folder's permission, and the superuser has every one.
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP)):
            raise PermissionError(errno.EACCES, "it is read-only")
        data = etree.tostring(self._root.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n"
        if len(data) > LARGEST_BYTES:  # It could not be read again.
            raise self.fault("would be larger than the limit of 32 MB")
        write_atomically(path, data)
        self.data = data


def _unpadded(data: bytes) -> bytes:
    """A packet that was taken out of a raw may end in zeros. In UTF-16 they belong to the text."""
    text = data.rstrip(b"\0")
    return (text if text and b"\0" not in text else data).lstrip()


def _text(node: Element) -> str:
    """One with qualifiers has it in a field, and a comment may split it."""
    holder = next(node.iter(f"{{{RDF}}}value"), node)
    return (holder.text or "") + "".join(child.tail or "" for child in holder)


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
