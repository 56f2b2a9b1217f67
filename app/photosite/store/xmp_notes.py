"""Notes in the standard properties of XMP, where every other program has them."""

import contextlib
from collections.abc import Iterable

from photosite.edit.controls import controls_of
from photosite.edit.notes import REJECTED, Notes, tidy_word
from photosite.edit.paths import Values
from photosite.raw.header import Header
from photosite.store.xmp import BAG, SEQUENCE, Xmp

XMP, DC = "http://ns.adobe.com/xap/1.0/", "http://purl.org/dc/elements/1.1/"
MEDIA, LIGHTROOM = "http://ns.adobe.com/xmp/1.0/DynamicMedia/", "http://ns.adobe.com/lightroom/1.0/"
PHOTOSHOP = "http://ns.adobe.com/photoshop/1.0/"
TRANSLATED = {"title": "title", "caption": "description", "copyright": "rights"}
PROPERTIES = {name: [(DC, key)] for name, key in (TRANSLATED | {"creator": "creator", "keywords": "subject"}).items()}
PROPERTIES |= {"label": [(XMP, "Label")], "pick": [(MEDIA, "good"), (MEDIA, "pick")]}
BETWEEN_NAMES = "; "
# What cameras write when the photographer has written nothing.
FILLERS = ("DIGITAL CAMERA", "SONY DSC", "DCIM\\", "DCIM/")


def notes_in(xmp: Xmp) -> Values:
    """Only those that it speaks of."""
    found: Values = {}
    if not xmp.exists:
        return found
    with contextlib.suppress(ValueError, OverflowError, IndexError):
        found["rating"] = min(5, max(REJECTED, round(float((xmp.texts(XMP, "Rating") or [])[0]))))
    if pick := xmp.texts(MEDIA, "good") or xmp.texts(MEDIA, "pick"):
        found["pick"] = pick[0].strip().lower() in ("true", "1")
    if label := xmp.texts(XMP, "Label"):
        found["label"] = label[0]
    for name, key in TRANSLATED.items():
        if (texts := xmp.texts(DC, key)) is not None:
            found[name] = texts[0] if texts and not (name == "caption" and _is_filler(texts[0])) else ""
    if (names := xmp.texts(DC, "creator")) is not None:
        found["creator"] = BETWEEN_NAMES.join(names)
    if (words := xmp.texts(DC, "subject")) is not None:
        found["keywords"] = tuple(dict.fromkeys(filter(None, map(tidy_word, words))))
    return found


def notes_of_camera(header: Header) -> Values:
    caption = "" if _is_filler(header.description) else header.description
    texts = {"caption": caption, "creator": header.artist, "copyright": header.copyright}
    found: Values = {name: _writable(name, text) for name, text in texts.items() if text}
    return found | ({"rating": header.rating} if 0 < header.rating <= 5 else {})


def write_notes(xmp: Xmp, notes: Values) -> None:
    """An empty one is written too, so that it hides what the raw says."""
    for name, value in notes.items():
        text = _writable(name, value)
        match name:
            case "rating":
                xmp.set("xmp", XMP, "Rating", text)
            case "pick":
                xmp.set("xmpDM", MEDIA, "good", text)
                xmp.set("xmpDM", MEDIA, "pick", str(int(value)))
            case "label":
                xmp.set("xmp", XMP, "Label", text)
                xmp.set("photoshop", PHOTOSHOP, "LabelColor", None)
            case "creator":
                xmp.set_list("dc", DC, "creator", SEQUENCE, text.split(BETWEEN_NAMES) if text else [])
            case "keywords":
                _write_keywords(xmp, text.splitlines())
            case _:
                xmp.set_default_language("dc", DC, TRANSLATED[name], text)


def remove_notes(xmp: Xmp, names: Iterable[str]) -> None:
    for name in names:
        for namespace, key in PROPERTIES.get(name, ()):
            xmp.set("", namespace, key, None)


def _write_keywords(xmp: Xmp, words: list[str]) -> None:
    """One that is removed goes from Lightroom's tree of keywords too, or it would come back from there."""
    removed = set(map(tidy_word, xmp.texts(DC, "subject") or [])) - set(words)
    xmp.set_list("dc", DC, "subject", BAG, words)
    branches = xmp.texts(LIGHTROOM, "hierarchicalSubject") or []
    if (kept := [each for each in branches if removed.isdisjoint(map(tidy_word, each.split("|")))]) != branches:
        xmp.set_list("lr", LIGHTROOM, "hierarchicalSubject", BAG, kept)


def _writable(name: str, value: object) -> str:
    return controls_of(Notes)[name].format(value)


def _is_filler(caption: str) -> bool:
    return caption == "default" or (caption.isupper() and len(caption) < 40 and any(x in caption for x in FILLERS))
