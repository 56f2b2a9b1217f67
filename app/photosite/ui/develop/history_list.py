"""The steps of the photo's edit, the latest first. Returning to one is itself a change, so that no step is lost."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from photosite.edit.controls import Slider, Switch, controls_of
from photosite.edit.edit import Edit
from photosite.edit.paths import Values, control_at, with_values
from photosite.store.document import Document
from photosite.store.history import Step
from photosite.ui.develop.preview_list import PreviewList
from photosite.ui.widgets.layouts import column, row
from photosite.ui.widgets.plain import Label
from photosite.ui.widgets.relay import Relay

if TYPE_CHECKING:
    from photosite.ui.develop.view import DevelopView

RETURN = "Return in History"
START = "start"
VALUE = Qt.ItemDataRole.UserRole + 1
# The list follows once a drag has come to rest.
REST_MS = 250


class _ValueDelegate(QStyledItemDelegate):
    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        painter.setPen(option.palette.placeholderText().color())
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(option.rect.adjusted(0, 0, -8, 0), right, index.data(VALUE) or "")

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        super().initStyleOption(option, index)
        room = option.rect.width() - option.fontMetrics.horizontalAdvance(index.data(VALUE) or "") - 24
        option.text = option.fontMetrics.elidedText(option.text, Qt.TextElideMode.ElideLeft, room)


class HistoryList(QWidget):
    def __init__(self, view: DevelopView) -> None:
        super().__init__()
        self._view, self.list = view, PreviewList("History")
        self._steps: list[Step] = []
        self._relay, self._thread = Relay(self), ThreadPoolExecutor(1, "history")
        self._timer = QTimer(self, singleShot=True, interval=REST_MS)
        self._timer.timeout.connect(self._ask)
        self.list.setItemDelegate(_ValueDelegate(self))
        self.list.previewed.connect(self._preview)
        self.list.chosen.connect(self._return_to)
        heading = row(Label("History", "pageTitle"))
        heading.setContentsMargins(6, 4, 0, 0)
        self.setLayout(column(heading, self.list, margin=6, spacing=4))
        view.opened.connect(self._start_over)
        view.shoot.changed.connect(lambda: self._timer.start())

    def shut_down(self) -> None:
        self._timer.stop()
        self._thread.shutdown(cancel_futures=True)

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def _start_over(self) -> None:
        self._steps = []
        self.list.end_preview()
        self.list.clear()
        self._timer.start()

    def _ask(self) -> None:
        """With thousands of strokes, reading takes longer than the window may stall."""
        if self.isVisible() and (document := self._view.document):
            take = self._relay.to(self._list)
            self._thread.submit(lambda: take(document, _steps_of(document)))

    def _list(self, document: Document, steps: list[Step]) -> None:
        if document is not self._view.document or self._timer.isActive():
            return
        self._steps = steps
        place = self.list.verticalScrollBar().value()
        self.list.clear()
        for step in filter(_is_listed, self._steps):
            self.list.add(step.text or _label(step), step.id).setData(VALUE, _value_text(step))
        self.list.add("Start", START)
        now = self._view.edit
        self.list.mark(next((key for key, edit in self._edits() if edit == now), None))
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(place)

    def _edits(self) -> Iterator[tuple[str, Edit]]:
        """What each listed step left, found by taking back all that came after it."""
        edit = self._view.edit
        for step in self._steps:
            if _is_listed(step):
                yield step.id, with_values(edit, step.after)
            edit = with_values(edit, step.before)
        yield START, edit

    def _values_for(self, wanted: str | None) -> Values:
        now = self._view.edit
        return next((edit for key, edit in self._edits() if key == wanted), now).differences(now) if wanted else {}

    def _preview(self, key: str | None) -> None:
        self._view.preview("Earlier step", self._values_for(key))

    def _return_to(self, key: str) -> None:
        self._view.finish_typing()
        if self._view.document:  # The list may not have the latest step yet.
            self._steps = _steps_of(self._view.document)
        self._view.change(RETURN, self._values_for(key))
        self.list.mark(key)


def _steps_of(document: Document) -> list[Step]:
    """The latest first. Stars and captions are no part of the edit."""
    steps = (step._replace(before=_of_edit(step.before), after=_of_edit(step.after)) for step in document.history())
    return [step for step in steps if step.after][::-1]


def _is_listed(step: Step) -> bool:
    return not step.undoes and step.text != RETURN


def _of_edit(values: Values) -> Values:
    return {path: value for path, value in values.items() if path.partition("/")[0] in controls_of(Edit)}


def _label(step: Step) -> str:
    return control_at(Edit, next(iter(step.after))).label if len(step.after) == 1 else "Settings"


def _value_text(step: Step) -> str:
    (path, value), *others = step.after.items()
    control = control_at(Edit, path)
    if others or value is None or step.text.rpartition(": ")[2] not in ("", control.label):
        return ""
    if isinstance(control, Slider):
        return f"{value:{'+' if control.low < 0 and value else ''}.{0 if control.step >= 1 else 2}f}"
    return ("on" if value else "off") if isinstance(control, Switch) else ""
