"""Healing in the window: its tool on the canvas, and its page of controls."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPainterPathStroker, QPolygonF

from photosite.edit.masks import MOST_STROKE_POINTS, new_id
from photosite.edit.paths import Values, value_at
from photosite.edit.spots import MOST_SPOTS, Spot
from photosite.photo.healing import best_offset
from photosite.photo.strokes import packed_points, points_of
from photosite.photo.warp import Warp
from photosite.ui.develop.mask_tools import POINT_SPACING, SensorTool
from photosite.ui.develop.tools import GRAB_DISTANCE, Cursor, outline
from photosite.ui.develop.workspace import page_of
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.editors import Form
from photosite.ui.widgets.gesture import KEY_STEP, Gesture
from photosite.ui.widgets.layouts import column, holder, row
from photosite.ui.widgets.plain import Label, button, check_box

if TYPE_CHECKING:
    from photosite.ui.develop.view import DevelopView

HEAL_PAGE = "heal"
HINT = "Click on a blemish, or stroke along it. Drag a spot or its source to move it."


class Healer(SensorTool):
    """A click or a stroke makes a spot. A spot that is there, or its source, is dragged."""

    page = HEAL_PAGE

    def __init__(self, view: DevelopView, actions: Actions) -> None:
        super().__init__(view.canvas.viewport, lambda values, gesture: view.change("Healing", values, gesture))
        self._view, self.settings, self._selected_id = view, Spot(id=""), ""
        self._line: list[QPointF] = []
        self._pressed: tuple[Spot, bool] | None = None
        self._shapes: dict[tuple[Spot, bool], QPainterPath] = {}
        self._shapes_for: object = None
        self.form, self.dust = Form(view, Spot), check_box("Show dust", "Makes faint, soft patches stand out")
        self.form.changed.connect(self.change_setting)
        self.dust.toggled.connect(lambda: view.refresh())
        self._remove_button = button("Remove", self._remove, "Take the selected spot away (Del)")
        self._clear = button("Remove All", lambda: view.change("Remove Spots", {"spots": ()}))
        settings, buttons = column(*self.form.editors.values(), spacing=4), row(self._remove_button, self._clear)
        content = column(settings, self.dust, Label(HINT, "quiet"), buttons, spacing=12)
        self.controls = page_of("Healing", holder(content))
        actions.add("heal", "Hea&l", lambda: view.toggle_tool(self), "Q")
        actions.add("remove_spot", "Re&move the Spot", self._remove, "Del", "Backspace")

    @property
    def selected(self) -> Spot | None:
        in_use = self._view.canvas.tool is self and self._selected_id
        return value_at(self._view.edit, f"spots/{self._selected_id}") if in_use else None

    @property
    def shows_dust(self) -> bool:
        return self.dust.isChecked() and self._view.canvas.tool is self

    def follow(self, warp: Warp) -> None:
        self.warp = warp
        if self._view.canvas.tool is self:
            self.show_settings()

    def show_settings(self) -> None:
        self.form.show(self.selected or self.settings)
        self._remove_button.setEnabled(self.selected is not None)
        self._clear.setEnabled(bool(self._view.edit.spots))

    def cursor(self, point: QPointF, ratio: float) -> Cursor:
        return Cursor.SizeAllCursor if self._spot_at(point) else Cursor.CrossCursor

    def press(self, point: QPointF, ratio: float) -> None:
        self.start, self._gesture, self._pressed = point, Gesture(), self._spot_at(point)
        self._selected_id, self._line = (self._pressed[0].id, []) if self._pressed else ("", [point])
        self.show_settings()

    def drag(self, point: QPointF) -> None:
        if self._pressed:
            self._move(*self._pressed, point)
        elif 0 < len(self._line) < MOST_STROKE_POINTS:
            moved = QLineF(point, self._line[-1]).length()
            if moved > POINT_SPACING * self.radius_of(self.settings.size):
                self._line.append(point)

    def release(self, point: QPointF) -> None:
        line, self._line, self._pressed, photo, edit = self._line, [], None, self._view.photo, self._view.edit
        if line and len(edit.spots) >= MOST_SPOTS:
            self._view.noticed.emit(f"A photo can have {MOST_SPOTS} spots, and this one has them.")
        elif photo and any(map(self.viewport.placement.contains, line)):
            spot = replace(
                self.settings, id=new_id(), points=packed_points(np.c_[self.places(line), np.ones(len(line))])
            )
            self._selected_id = spot.id
            spot = replace(spot, offset=best_offset(spot, photo, photo.lens(edit), edit.spots))
            self._on_change({f"spots/{spot.id}": spot}, self._gesture)

    def abandon(self) -> None:
        self._line, self._pressed = [], None

    def nudge(self, step: QPointF, resize: bool) -> None:
        if spot := self.selected:
            self.start, self._gesture = self._shape(spot, resize).boundingRect().center(), KEY_STEP
            self._move(spot, resize, self.start + step * 2)

    def paint(self, painter: QPainter, ratio: float) -> None:
        for each in self._view.edit.spots:
            outline(painter, self._shape(each, False), ratio)
        if spot := self.selected:
            source, link = self._shape(spot, True), QPainterPath(self._shape(spot, False).boundingRect().center())
            link.lineTo(source.boundingRect().center())
            link.addPath(source)
            outline(painter, link, ratio, Qt.PenStyle.DashLine)
        if self.pointer is not None and not self._pressed:
            outline(painter, _stroked(self._line or [self.pointer], self.radius_of(self.settings.size)), ratio)

    def _shape(self, spot: Spot, of_source: bool) -> QPainterPath:
        if (view := (self.warp, self.viewport.placement)) != self._shapes_for or len(self._shapes) > 2 * MOST_SPOTS:
            self._shapes_for, self._shapes = view, {}
        if (spot, of_source) not in self._shapes:
            places = points_of(spot.points)[:, :2] + np.multiply(spot.offset, of_source)
            radius = max(self.radius_of(spot.size), GRAB_DISTANCE / 3)
            self._shapes[spot, of_source] = _stroked(self.points(places.tolist()), radius)
        return self._shapes[spot, of_source]

    def _spot_at(self, point: QPointF) -> tuple[Spot, bool] | None:
        """The spot, and whether it is its source that lies there."""
        shapes = [(spot, True) for spot in filter(None, [self.selected])]
        shapes += [(spot, False) for spot in reversed(self._view.edit.spots)]
        return next((each for each in shapes if self._shape(*each).contains(point)), None)

    def _move(self, spot: Spot, source: bool, point: QPointF) -> None:
        """The one stays where it is while the other moves."""
        by = np.diff(self.places([self.start, point]), axis=0)[0]
        x, y = (spot.offset + (by if source else -by)).clip(-1, 1).round(6).tolist()
        points = spot.points if source else packed_points(points_of(spot.points)[:-1] + np.r_[by, 0])
        self._on_change({f"spots/{spot.id}/offset": (x, y), f"spots/{spot.id}/points": points}, self._gesture)

    def change_setting(self, text: str, values: Values, gesture: Gesture | None) -> None:
        self.settings = replace(self.settings, **values)
        if spot := self.selected:
            self._view.change(
                f"Spot: {text}", {f"spots/{spot.id}/{name}": value for name, value in values.items()}, gesture
            )
        self.show_settings()
        self._view.canvas.update()

    def _remove(self) -> None:
        if spot := self.selected:
            self._view.change("Remove Spot", {f"spots/{spot.id}": None})


def _stroked(points: list[QPointF], radius: float) -> QPainterPath:
    line, stroker = QPainterPath(), QPainterPathStroker()
    line.addPolygon(QPolygonF([*points, points[-1] + QPointF(0.01, 0)]))
    stroker.setWidth(2 * radius)
    stroker.setCapStyle(Qt.PenCapStyle.RoundCap)
    stroker.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return stroker.createStroke(line).simplified()
