"""Rows and columns of widgets, and the order of Tab through them."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget


def _filled(layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """None is stretch."""
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def holder(layout: QLayout, role: str = "") -> QWidget:
    widget = QWidget()
    widget.setObjectName(role)
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    """Up and down only."""
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def chain_focus(layout: QLayout | None) -> None:
    """Makes Tab follow the layout, rather than the order in which its widgets were made."""
    for first, second in pairwise(_focusable(layout)):
        QWidget.setTabOrder(first, second)


def _focusable(layout: QLayout | None) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))) if layout else ():
        widget = item.widget()
        if isinstance(widget, QScrollArea):
            widget = widget.widget()
        if widget is None or widget.layout():
            yield from _focusable(widget.layout() if widget else item.layout())
        elif widget.focusPolicy() != Qt.FocusPolicy.NoFocus:
            yield widget
