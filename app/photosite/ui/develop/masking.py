"""Editing masks: which one is selected, and what its panel and its tool do to the edit."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QGuiApplication

from photosite.edit import masks
from photosite.edit.masks import Brush, ColourRange, Linear, LuminanceRange, Mask, Object, Radial, Shape, new_id
from photosite.edit.paths import Values, value_at
from photosite.learned.object_model import BOX_END, BOX_START, INSIDE, OUTSIDE
from photosite.photo.ranges import colour_range, luminance_range
from photosite.ui.develop.mask_panel import KINDS, MaskPanel
from photosite.ui.develop.mask_tools import MASKS_PAGE, BrushTool, GradientTool
from photosite.ui.develop.object_selection import ObjectSelection, has_model
from photosite.ui.develop.tools import Picker, Tool
from photosite.ui.develop.workspace import page_of
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.gesture import KEY_STEP, Gesture

if TYPE_CHECKING:
    from photosite.photo.photo import Photo
    from photosite.photo.warp import Warp
    from photosite.ui.develop.view import DevelopView

BRUSH_STEP = 1.25
# In device pixels. A smaller area is a click.
LEAST_BOX = 20


class Masking:
    def __init__(self, view: DevelopView, actions: Actions) -> None:
        self._view, self.panel, viewport = view, MaskPanel(), view.canvas.viewport
        self.page = page_of("Masks", self.panel)
        self.gradient, self.brush = GradientTool(viewport, self._change_part), BrushTool(viewport, self._paint)
        self.picker, self.objects = Picker(viewport, self._pick), ObjectSelection(view)
        self.picker.ends_on_double_click, self.picker.page = False, MASKS_PAGE
        self.objects.noticed.connect(view.noticed)
        view.opened.connect(self.objects.forget)
        self._mask_id = self._part_id = ""
        self.panel.changed.connect(self._change_setting)
        self.panel.brush_changed.connect(lambda _text, values, _gesture: self._set_brush(values))
        self.panel.listed_as.connect(self._rename_or_hide)
        self.panel.selected.connect(self.select)
        self.panel.asked.connect(self._answer)
        self.panel.overlay.toggled.connect(lambda: view.refresh())
        actions.add("new_object", "New &Object", partial(self.new_mask, Object), "S")
        actions.add("new_brush", "New &Brush", partial(self.new_mask, Brush), "K")
        actions.add("new_linear", "New &Linear Gradient", partial(self.new_mask, Linear), "M")
        actions.add("new_radial", "New &Radial Gradient", partial(self.new_mask, Radial), "Shift+M")
        actions.add("new_luminance", "New L&uminance Range", partial(self.new_mask, LuminanceRange))
        actions.add("new_colour", "New &Colour Range", partial(self.new_mask, ColourRange))
        actions.add("overlay", "Show in Re&d", self.panel.overlay.toggle, "O")
        actions.add("smaller_brush", "&Smaller Brush", partial(self._scale_brush, 1 / BRUSH_STEP), "[")
        actions.add("larger_brush", "L&arger Brush", partial(self._scale_brush, BRUSH_STEP), "]")
        actions.add("erase", "Paint or &Erase", lambda: self._set_brush({"erase": not self.brush.settings.erase}), "E")

    @property
    def mask(self) -> Mask | None:
        return value_at(self._view.edit, f"masks/{self._mask_id}") if self._mask_id else None

    @property
    def part(self) -> Shape | None:
        parts = self.mask.parts if self.mask else ()
        return next((part for part in parts if part.id == self._part_id), parts[-1] if parts else None)

    @property
    def overlaid(self) -> str:
        """The id of the mask to show in red, if there is one."""
        return self._mask_id if self.mask and self.panel.overlay.isChecked() else ""

    def select(self, mask_id: str, part_id: str = "") -> None:
        self._mask_id, self._part_id = mask_id, part_id
        self._view.use_tool(self._tool())

    def follow(self, warp: Warp | None) -> None:
        """Brings the panel and the tools up to date. Undo or another tool may have ended the selection."""
        canvas, own_tools = self._view.canvas, (self.gradient, self.brush, self.picker)
        if canvas.tool not in (canvas.panner, *own_tools) or warp is None:
            self._mask_id = ""
        if canvas.tool in own_tools or self.mask:
            canvas.tool = self._tool() or canvas.panner
            canvas.update()
        if warp:
            self.gradient.warp = self.brush.warp = warp
        if isinstance(part := self.part, Linear | Radial):
            self.gradient.shape = part
        self.panel.show_edit(self._view.edit, self.mask, part, self.brush.settings)

    def new_mask(self, kind: type) -> None:
        if self._view.photo and self._is_ready_for(kind):
            self._view.use_tool(None)
            names, label = {mask.name for mask in self._view.edit.masks}, KINDS[kind][0]
            name = next(name for n in range(1, len(names) + 2) if (name := f"{label} {n}") not in names)
            self._add("New Mask", Mask(id=new_id(), name=name, parts=(self._new_shape(kind),)))
            self.panel.overlay.setChecked(True)

    def _is_ready_for(self, kind: type) -> bool:
        if kind is not Object:
            return True
        if not (has_model(self.panel) and self._view.photo):
            return False
        self.objects.prepare(self._view.photo)
        return True

    def _tool(self) -> Tool | None:
        match self.part:
            case None:
                return None
            case Brush():
                return self.brush
            case Linear() | Radial():
                return self.gradient
            case _:
                return self.picker

    def _new_shape(self, kind: type) -> Shape:
        if kind not in (Linear, Radial):
            return kind(id=new_id())
        viewport = self._view.canvas.viewport
        seen = viewport.placement.intersected(QRectF(QPointF(), viewport.screen))
        reach = min(seen.width(), seen.height()) / 4
        if kind is Linear:
            start, end = seen.center() - QPointF(0, reach), seen.center()
        else:
            start, end = seen.center(), seen.center() + QPointF(reach, reach)
        return kind(id=new_id(), **self.gradient.spanning(kind, start, end))

    def _rename_or_hide(self, mask_id: str, name: str, visible: bool) -> None:
        if mask := value_at(self._view.edit, at := f"masks/{mask_id}"):
            verb = "Rename" if visible == mask.visible else "Show" if visible else "Hide"
            self._view.change(f"{verb} Mask", {f"{at}/name": name, f"{at}/visible": visible})

    def _add(self, text: str, mask: Mask) -> None:
        self._view.change(text, {f"masks/{mask.id}": mask})
        self.select(mask.id)

    def _answer(self, request: str, kind: type) -> None:
        mask, part, change = self.mask, self.part, self._view.change
        if request == "new_mask":
            self.new_mask(kind)
        elif mask is None or request == "done":
            self.select("")
        elif request == "duplicate":
            self._add("Duplicate Mask", replace(mask, id=new_id(), name=f"{mask.name} copy"))
        elif request == "delete":
            change("Delete Mask", {f"masks/{mask.id}": None})
        elif request == "remove" and part:
            change("Remove Part", {f"masks/{mask.id}/parts/{part.id}": None})
        elif (
            kind in (Brush, Object)
            and sum(isinstance(each, masks.PAINTED) for each in mask.parts) >= masks.MOST_PAINTED
        ):
            self._view.noticed.emit(f"A mask can have {masks.MOST_PAINTED} brushes and objects, and this one has them.")
        elif request == "new_part" and self._is_ready_for(kind):
            shape = self._new_shape(kind)
            change("New Part", {f"masks/{mask.id}/parts/{shape.id}": shape})
            self.select(mask.id, shape.id)

    def _change_setting(self, text: str, values: Values, gesture: Gesture | None) -> None:
        """The red would hide what a mask's slider does."""
        if any(path.count("/") == 2 and path.rpartition("/")[2] in masks.OFFSETS for path in values):
            self.panel.overlay.setChecked(False)
        self._view.change(f"{self.mask.name}: {text}" if self.mask else text, values, gesture)

    def _change_part(self, values: Values, gesture: Gesture) -> None:
        if part := self.part:
            at = f"masks/{self._mask_id}/parts/{part.id}/"
            self._view.change(KINDS[type(part)][0], {at + path: value for path, value in values.items()}, gesture)

    def _paint(self, values: Values, gesture: Gesture) -> None:
        parts = [part for mask in self._view.edit.masks for part in mask.parts if isinstance(part, Brush)]
        begun = self.part and value_at(self.part, next(iter(values)))
        if begun or sum(len(part.strokes) for part in parts) < masks.MOST_STROKES:
            self._change_part(values, gesture)
        else:
            self._view.noticed.emit(f"A photo can have {masks.MOST_STROKES:,} brush strokes, and this one has them.")

    def _click_object(self, photo: Photo, part: Object, shares: QRectF) -> None:
        points = [shares.topLeft(), shares.bottomRight(), shares.center()]
        start, end, middle = self.gradient.warp.sensor_shares([(point.x(), point.y()) for point in points])
        area, at = self.picker.viewport.area_of(shares), f"masks/{self._mask_id}/parts/{part.id}/"
        document = self._view.document
        removing = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.AltModifier
        is_box = min(area[2:]) * self._view.canvas.viewport.zoom > LEAST_BOX
        clicks = [(*start, BOX_START), (*end, BOX_END)] if is_box else [(*middle, OUTSIDE if removing else INSIDE)]

        def take(values: Values) -> None:
            """The user may have gone on to another photo, or to a copy of this one."""
            if document and value_at(document.edit, at.rstrip("/")):
                self._view.shoot.change("Object", [document], {at + name: value for name, value in values.items()})

        self.objects.click(photo, part, clicks, take)

    def _pick(self, shares: QRectF, gesture: Gesture) -> None:
        photo, part = self._view.photo, self.part
        if photo and isinstance(part, Object):
            if has_model(self.panel):
                self._click_object(photo, part, shares)
        elif photo:
            seen = photo.colours_in(self._view.edit, self.picker.viewport.area_of(shares)) * photo.profile.balance
            pick = luminance_range if isinstance(self.part, LuminanceRange) else colour_range
            self._change_part(pick(seen * 2**photo.profile.baseline_ev), gesture)

    def _scale_brush(self, factor: float) -> None:
        def scaled(size: float) -> Values:
            return {"size": masks.BRUSH_SIZE.clamp(round(size * factor, 2))}

        if self._view.canvas.tool is (healer := self._view.healer):
            healer.change_setting("Size", scaled((healer.selected or healer.settings).size), KEY_STEP)
        else:
            self._set_brush(scaled(self.brush.settings.size))

    def _set_brush(self, values: Values) -> None:
        self.brush.settings = replace(self.brush.settings, **values)
        self._view.refresh()
