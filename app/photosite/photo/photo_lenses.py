"""Which profile corrects a photo's lens: the one chosen for it, or else the file's own, or else lensfun's."""

import json
import weakref
from functools import cached_property, lru_cache

import lensfunpy
import numpy as np

from photosite.edit.edit import Edit
from photosite.edit.packed import pack, unpack
from photosite.errors import PhotositeError
from photosite.photo import lens_database, lens_match
from photosite.photo.lateral_colour import lateral_scales
from photosite.photo.lens import Lens, adjusted, from_lensfun
from photosite.raw.capture import Description
from photosite.raw.metadata import Metadata
from photosite.raw.mosaic import Mosaic
from photosite.store.lens_choices import chosen_lens

SETTINGS = ("lens_correction", "lens_profile", "lens_distortion", "lens_fall_off", "distortion", "lateral_colour")


class PhotoLenses:
    def __init__(self, description: Description, metadata: Metadata, mosaic: Mosaic) -> None:
        # Its caches make a cycle, which must not keep the samples once their photo has gone.
        self._description, self._metadata, self._mosaic = description, metadata, weakref.proxy(mosaic)
        self._picture = description.whole or description.crop
        self._profile, self._adjusted = lru_cache(4)(self._find_profile), lru_cache(4)(self._adjust)
        self._kept = lru_cache(4)(self._to_keep)

    @property
    def key(self) -> str:
        """What the camera calls the lens. A choice of profile holds for all photos with the same key."""
        metadata = self._metadata
        return f"{metadata.make} / {metadata.lens or f'{metadata.model} at {metadata.focal_length_mm:g} mm'}"

    def for_edit(self, edit: Edit) -> Lens:
        """The same object for as long as the edit's lens settings are the same."""
        return self._adjusted(Edit(**{name: getattr(edit, name) for name in SETTINGS}))

    def candidates(self) -> list[lensfunpy.Lens]:
        return lens_match.candidates(self._metadata, self._picture)

    def packed(self, entry: lensfunpy.Lens) -> str:
        """As an edit's `lens_profile`, which needs no database."""
        return pack(json.dumps({"for": self.key, "entry": lens_database.entry_of(entry)}).encode())

    def to_keep(self, edit: Edit) -> str:
        """The `lens_profile` that the edit needs to look the same on another machine."""
        return self._kept(edit.lens_profile)

    def _to_keep(self, packed: str) -> str:
        if self._entry_in(packed) or not (entry := self._profile("").entry):
            return packed
        bundled = lens_database.version()[0] == lens_database.BUNDLED
        return chosen_lens(self.key) or (packed if bundled else self.packed(entry))

    def _adjust(self, edit: Edit) -> Lens:
        profile = self._profile(edit.lens_profile)
        measured = edit.lateral_colour and (profile.lateral_colour is None or not edit.lens_correction)
        return adjusted(profile, edit, self._mosaic.frame, self._lateral_scales if measured else None)

    def _find_profile(self, packed: str) -> Lens:
        optics, metadata = self._description.optics, self._metadata
        entry = self._entry_in(packed) or self._entry_in(chosen_lens(self.key))
        if entry is None and (optics.vignetting is not None or optics.displacement is not None):
            return Lens(f"{metadata.lens or 'Profile'} (from the file)", optics)
        if entry is None and metadata.make and metadata.focal_length_mm:
            entry = lens_match.sure_match(metadata, self._picture)
        if entry is None:
            return Lens("", optics)
        crop_factor = lens_match.crop_factor(metadata, self._picture) or entry.crop_factor
        return from_lensfun(entry, metadata, crop_factor, self._mosaic.frame, optics)

    def _entry_in(self, packed: str) -> lensfunpy.Lens | None:
        """A profile that was pasted from a photo with another lens does not count."""
        if not packed:
            return None
        try:
            stored = json.loads(unpack(packed))
            return lens_database.lens_in(stored["entry"]) if stored["for"] == self.key else None
        except (ValueError, LookupError, TypeError, lensfunpy.LensfunError) as error:
            raise PhotositeError("the lens profile in its edit is damaged") from error

    @cached_property
    def _lateral_scales(self) -> np.ndarray:
        return lateral_scales(self._mosaic, np.divide(self._mosaic.frame[2:], 2))
