"""What the stages draw on: a photo's demosaics and maps, on the graphics device."""

from collections.abc import Callable, Collection
from functools import cache, cached_property, lru_cache, partial

import numpy as np

from photosite.edit.masks import Brush, Object
from photosite.edit.spots import MOST_SPOTS
from photosite.photo.healing import patch_for
from photosite.photo.lens import Lens
from photosite.photo.objects import outline_of
from photosite.photo.painting import Painting, edge_guide
from photosite.photo.photo import Photo
from photosite.rect import Rect
from photosite.render.classical import ClassicalPyramid
from photosite.render.gpu import Gpu, Texture
from photosite.render.pyramid import Pyramid


class Sources:
    """With `untouched`, the pixels are left as the demosaics made them."""

    def __init__(self, gpu: Gpu, photo: Photo, *, untouched: bool = False) -> None:
        self.gpu, self.photo = gpu, photo
        self._highlight_balance = photo.profile.balance if photo.can_saturate and not untouched else None
        self.learned: Pyramid | None = None
        self.recalled: Pyramid | None = None
        """All of the network's result from level 1 on, which may be there before `learned` is."""
        self.fitted_look = ""
        self._untouched = untouched
        self._classical: dict[int, ClassicalPyramid] = {}
        self._tables: dict[str, tuple[object, Texture]] = {}
        self._paintings: dict[str, Painting] = {}
        self._edge_guide = cache(partial(edge_guide, photo))
        self.patch = lru_cache(MOST_SPOTS)(lambda spot, lens: patch_for(spot, photo, lens).astype(np.float16))
        self._lens_textures: dict[Lens, dict[str, Texture]] = {}

    def classical(self, level: int, needed: Rect) -> Pyramid:
        """A pyramid that has the classical demosaic of `needed` at this level."""
        mosaic = self.photo.mosaic
        first_level = int(level > 0 and mosaic.pattern is not None)
        if first_level not in self._classical:
            self._classical[first_level] = ClassicalPyramid(
                self.gpu, mosaic, self.photo.profile.balance, self._highlight_balance, first_level
            )
        self._classical[first_level].fill(needed)
        return self._classical[first_level]

    def learned_at(self, level: int) -> Pyramid | None:
        return self.recalled if level and self.recalled else self.learned

    def empty_pyramid(self) -> Pyramid:
        return Pyramid(self.gpu, self.photo.mosaic.frame, self._highlight_balance)

    def start_learned(self) -> Pyramid:
        self.learned = self.empty_pyramid()
        return self.learned

    def keep_only(self, areas: Collection[Rect]) -> None:
        """For one pass over the frame: frees the memory of what will not be drawn again."""
        for pyramid in filter(None, [self.learned, *self._classical.values()]):
            pyramid.keep_only(areas)

    @cached_property
    def blank(self) -> Texture:
        """Stands in for a texture that a pass has switched off."""
        return self.gpu.texture(1, 1)

    @cached_property
    def blank_volume(self) -> Texture:
        return self.gpu.texture(1, 1, layers=1)

    def table(self, name: str, key: object, make: Callable[[], np.ndarray]) -> Texture:
        """A texture that is made again only when `key` changes."""
        if name not in self._tables or self._tables[name][0] != key:
            self._tables[name] = key, self.gpu.texture_of(make())
        return self._tables[name][1]

    def painted(self, name: str, part: Brush | Object) -> Texture:
        """Its weights, all over the sensor."""
        if isinstance(part, Object):
            return self.table(name, part.outline, lambda: outline_of(part.outline))
        painting = self._paintings.setdefault(name, Painting(self.photo.mosaic.frame, self._edge_guide))
        return self.table(name, part.strokes, lambda: painting.of(part.strokes))

    def lens_textures(self, lens: Lens) -> dict[str, Texture]:
        """Those of `shading`, `displacement` and `lateral_colour` that apply."""
        if self._untouched:
            return {}
        if lens not in self._lens_textures:
            displacement = lens.optics.displacement
            distortion = None if displacement is None else displacement[:, :, 1]
            grids = {"shading": lens.shading, "displacement": distortion, "lateral_colour": lens.lateral_colour}
            textures = {name: self.gpu.texture_of(grid) for name, grid in grids.items() if grid is not None}
            self._lens_textures = dict([*self._lens_textures.items(), (lens, textures)][-2:])
        return self._lens_textures[lens]
