"""What an export says of its photo: the notes, and what else the raw and its sidecars say of the subject and rights."""

from photosite.edit.edit import State
from photosite.edit.notes import Notes
from photosite.raw.metadata import ExportNotes
from photosite.store.sidecar import Sidecar
from photosite.store.xmp import BAG, Xmp
from photosite.store.xmp_notes import DC, LIGHTROOM, PHOTOSHOP, write_notes

EXIF, RIGHTS = "http://ns.adobe.com/exif/1.0/", "http://ns.adobe.com/xap/1.0/rights/"
IPTC, IPTC_MORE = "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/", "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
WHOLE_NAMESPACES = (DC, RIGHTS, IPTC, IPTC_MORE, "http://ns.useplus.org/ldf/xmp/1.0/")
NEWSROOM_FIELDS = {
    "AuthorsPosition", "CaptionWriter", "Category", "Credit", "DateCreated", "Headline", "Instructions", "Source",
    "SupplementalCategories", "TransmissionReference", "Urgency",
}  # fmt: skip
PLACE_FIELDS = {
    PHOTOSHOP: {"City", "State", "Country"},
    IPTC: {"Location", "CountryCode"},
    IPTC_MORE: {"LocationCreated", "LocationShown"},
    DC: {"coverage"},
    EXIF: {"GPSLatitude", "GPSLongitude", "GPSAltitude", "GPSAltitudeRef"},
}
OWN_FIELDS = {"title", "description", "subject", "creator", "rights", "format"}
EXPORTED_NOTES = ("label", "title", "caption", "keywords", "creator", "copyright")


def carried_notes(sidecar: Sidecar, state: State) -> dict[bool, ExportNotes]:
    """With the location, and without."""
    notes = {name: value for name in EXPORTED_NOTES if (value := getattr(state, name)) != getattr(Notes, name)}
    header = sidecar.header
    tags = {
        "ImageDescription": (state.caption, header.description),
        "Artist": (state.creator, header.artist),
        "Copyright": (state.copyright, header.copyright),
    }
    changed = {tag: text for tag, (text, in_raw) in tags.items() if text != in_raw}

    def packet(sources: list[Xmp], location: bool) -> str:
        xmp = Xmp(sidecar.sources[-1].path, b"")
        branches: list[str] = []
        for source in sources:
            xmp.take_from(source, lambda namespace, name: _is_carried(namespace, name, location))
            branches = source.texts(LIGHTROOM, "hierarchicalSubject") or branches
        if branches := [each for each in branches if each.rpartition("|")[2] in state.keywords]:
            xmp.set_list("lr", LIGHTROOM, "hierarchicalSubject", BAG, branches)
        write_notes(xmp, notes)
        # Exiv2 takes such a text for an instruction, and then drops all notes.
        xmp.change_single_texts(lambda text: " " * text.startswith("type=") + text)
        return xmp.text()

    own = packet([], False)
    return {kept: ExportNotes(state.rating, changed, packet(sidecar.sources, kept), own) for kept in (True, False)}


def _is_carried(namespace: str, name: str, location: bool) -> bool:
    if name in PLACE_FIELDS.get(namespace, ()):
        return location
    if namespace == PHOTOSHOP:
        return name in NEWSROOM_FIELDS
    return namespace in WHOLE_NAMESPACES and not (namespace == DC and name in OWN_FIELDS)
