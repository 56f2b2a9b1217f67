"""What a photo's cell and its tip say of it."""

from photosite.store.document import Document
from photosite.ui.library.bursts import Burst
from photosite.ui.library.cell import CURRENT, HOVERED, PLAIN, SELECTED, Look
from photosite.ui.library.listing import Listing
from photosite.ui.library.pictures import Pictures
from photosite.ui.library.words import marks_text, time_text
from photosite.ui.widgets.plain import plain_tip


def look_of(listing: Listing, pictures: Pictures, position: int, hovered: bool) -> Look:
    document = listing.shown[position]
    state, kept, burst = document.known, pictures.of(document), listing.bursts.get(document)
    badges = (
        ("badge-sharpest", "", burst and listing.sharpness.sharpest(burst) is document),
        ("badge-edited", "", document.edited),
        ("badge-notes", "", state.keywords or state.title or state.caption),
        ("badge-copy", str(document.number), document.copy),
        ("badge-merged", str(len(state.frames) + 1), state.frames),
    )
    place, joined = "", (False, False)
    if burst and listing.is_folded(burst):
        place = str(len(burst.frames))
    elif burst:
        place = f"{burst.frames.index(document) + 1}/{len(burst.frames)}"
        joined = _burst_at(listing, position - 1) is burst, _burst_at(listing, position + 1) is burst
    selected = CURRENT if document is listing.current else SELECTED if document in listing.selection else ""
    return Look(
        document.raw.stem,
        kept and kept.image and (kept.image.cacheKey(), state.quarter_turns, state.flipped, pictures.display.profile),
        bool(kept and not kept.image),
        state.rating,
        state.pick,
        state.label,
        tuple((name, text) for name, text, applies in badges if applies),
        place,
        joined,
        selected or (HOVERED if hovered else PLAIN),
        hovered,
    )


def tip_of(listing: Listing, document: Document) -> str:
    shot, burst, frames = document.shot, listing.bursts.get(document), document.value("frames")
    lines = [document.name, marks_text(document), time_text(shot.time), shot.exposure, shot.lens]
    if burst:
        sharpest = listing.sharpness.sharpest(burst) is document
        lines.append(f"{'The sharpest' if sharpest else 'One'} of a burst of {len(burst.frames)}")
    if frames:
        lines.append(f"Merged from {len(frames) + 1} frames")
    if document.edited:
        lines.append("Edited")
    return plain_tip("\n".join(filter(None, lines)))


def _burst_at(listing: Listing, position: int) -> Burst | None:
    return listing.bursts.get(listing.shown[position]) if 0 <= position < len(listing.shown) else None
