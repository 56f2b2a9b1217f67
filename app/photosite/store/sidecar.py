"""A photo's edit and rating, in XMP beside it. Whatever else the file holds is left as it is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lxml import etree

from photosite.edit.edit import CONTROLS, Edit
from photosite.errors import PhotositeError
from photosite.store.atomic import write_atomically

FORMAT_VERSION = 1
LARGEST_BYTES = 32 * 2**20
REJECTED = -1
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NAMESPACES = {"photosite": "urn:photosite:edit:", "xmp": "http://ns.adobe.com/xap/1.0/"}
VERSION = etree.QName(NAMESPACES["photosite"], "Version").text
RATING = etree.QName(NAMESPACES["xmp"], "Rating").text
DESCRIPTION = etree.QName(RDF, "Description").text
ABOUT = etree.QName(RDF, "about").text
PROPERTIES = {name: etree.QName(NAMESPACES["photosite"], name.title().replace("_", "")).text for name in CONTROLS}
# Written even at their defaults, so that the intent outlasts a change of those.
ALWAYS_RECORDED = ("learned", "strength", "model")
EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{RDF}">\n </rdf:RDF>\n</x:xmpmeta>'.encode()


@dataclass(frozen=True)
class Sidecar:
    edit: Edit = field(default_factory=Edit)
    rating: int = 0


def sidecar_path(raw: Path) -> Path:
    return raw.with_name(raw.name + ".xmp")


def read_sidecar(raw: Path) -> Sidecar:
    document = _Xmp(sidecar_path(raw))
    rating = document.rating()
    if rating is None:
        # Lightroom and Bridge name theirs IMG.xmp. It is not ours, so its faults are not ours to report.
        try:
            rating = _Xmp(raw.with_suffix(".xmp")).rating()
        except PhotositeError:
            rating = None
    return Sidecar(document.edit(), rating or 0)


def update_sidecar(raw: Path, changes: Mapping[str, Any], rating: int | None = None) -> Edit:
    """Changes only what is given, in the file as it is now, and returns the edit that results."""
    return _Xmp(sidecar_path(raw)).update(changes, rating)


class _Xmp:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            if path.stat().st_size > LARGEST_BYTES:
                raise self._fault("is larger than the limit of 32 MB")
            data = path.read_bytes()
        except FileNotFoundError:
            data = b""
        except OSError as error:
            raise self._fault(f"cannot be read ({error.strerror})") from error
        try:
            self._root = etree.fromstring(data.strip() or EMPTY, etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError as error:
            raise self._fault(f"is not valid XML ({error.msg})") from error
        rdf = next(self._root.iter(f"{{{RDF}}}RDF"), None)
        if rdf is None:
            raise self._fault("is not XMP")
        self._rdf = rdf

    def _fault(self, what: str) -> PhotositeError:
        return PhotositeError(f"{self._path.name} {what}")

    def rating(self) -> int | None:
        try:
            return min(5, max(REJECTED, round(float(self._get(RATING) or ""))))
        except (ValueError, OverflowError):
            return None

    def edit(self) -> Edit:
        if (self._get(VERSION) or "1").strip() != str(FORMAT_VERSION):
            raise self._fault(f"has format {self._get(VERSION)}, from a newer Photosite; update to use it")
        values = {}
        for name, key in PROPERTIES.items():
            if (text := self._get(key)) is not None:
                try:
                    values[name] = CONTROLS[name].parse(text)
                except ValueError as error:
                    raise self._fault(f"has “{text}” for {etree.QName(key).localname}, which takes {error}") from error
        return Edit(**values)

    def update(self, changes: Mapping[str, Any], rating: int | None = None) -> Edit:
        before = etree.tostring(self._root)
        edit = self.edit().changed(**changes)
        recorded = edit.differences(Edit())
        if recorded:
            recorded = {name: getattr(edit, name) for name in ALWAYS_RECORDED} | recorded
        self._set(VERSION, str(FORMAT_VERSION) if recorded else None)
        for name, key in PROPERTIES.items():
            self._set(key, CONTROLS[name].format(recorded[name]) if name in recorded else None)
        if rating is not None:
            self._set(RATING, str(rating))
        if etree.tostring(self._root) != before:
            text = etree.tostring(self._root.getroottree(), encoding="UTF-8", xml_declaration=True)
            write_atomically(self._path, text + b"\n")
        return edit

    def _get(self, key: str) -> str | None:
        """XMP allows a simple property as an attribute or as an element, in any description."""
        texts = (text for node in self._rdf.findall(DESCRIPTION) for text in (node.get(key), node.findtext(key)))
        return next((text for text in texts if text is not None), None)

    def _set(self, key: str, text: str | None) -> None:
        if self._get(key) == text:
            return
        descriptions = self._rdf.findall(DESCRIPTION)
        holders = [node for node in descriptions if key in node.attrib]
        for node in descriptions:
            node.attrib.pop(key, "")
            for element in node.findall(key):
                node.remove(element)
        if text is not None:
            holders += [node for node in descriptions if etree.QName(key).namespace in node.nsmap.values()]
            if not holders:
                about = descriptions[0].get(ABOUT, "") if descriptions else ""
                holders.append(etree.SubElement(self._rdf, DESCRIPTION, {ABOUT: about}, NAMESPACES))
                holders[0].tail = "\n "
            holders[0].set(key, text)
