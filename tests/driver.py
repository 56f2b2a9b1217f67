"""Drives a window as a user would."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from photosite.ui.shell.window import Window

LEFT = Qt.MouseButton.LeftButton
PATIENCE_MS = 30_000


class Editor:
    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, Window()
        self.view, self.panel, self.canvas = self.window.view, self.window.view.panel, self.window.view.canvas
        self.window.resize(1200, 760)
        self.window.show()
        with qtbot.waitActive(self.window):
            self.window.activateWindow()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def open(self, *paths):
        self.window.open_paths(paths)
        self.until(lambda: self.window.listing.current)
        self.window.views.show("edit")
        return self.settle()

    def settle(self):
        """Waits for the final frame, and returns what the canvas shows of the photo."""
        view = self.view

        def settled():
            finished = view.progress and not view.progress.running and (view.progress.total or view.progress.problem)
            idle = view.photo and (finished or not view.edit.learned or view.photo.why_not_learned)
            return idle and view.frame and view.frame.request is view.request and view.frame.view == view.request.view

        self.until(settled)
        area = self.canvas.viewport.placement.toRect().intersected(self.canvas.rect())
        image = self.canvas.grab(area).toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(float)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def drag(self, widget, *points):
        self.qtbot.mousePress(widget, LEFT, pos=points[0])
        for point in points[1:]:
            self.qtbot.mouseMove(widget, point)
        self.qtbot.mouseRelease(widget, LEFT, pos=points[-1])

    def drag_slider(self, name, *shares):
        track = self.panel.editors[name].track
        self.drag(track, *(QPoint(round(share * track.width()), 10) for share in shares))

    def choose(self, box, text):
        box.showPopup()
        box.hidePopup()
        box.setCurrentText(text)
        assert box.currentText() == text
        box.activated.emit(box.currentIndex())

    def at(self, across, down):
        return self.canvas.viewport.point_at(QPointF(across, down)).toPoint()

    def answer_dialog(self, action, fill=lambda dialog: None):
        def answer():
            dialog = QApplication.activeModalWidget()
            fill(dialog)
            dialog.accept()

        QTimer.singleShot(0, answer)
        action.trigger()
        with self.qtbot.waitActive(self.window):
            self.window.activateWindow()

    @property
    def notice(self):
        return self.window.notice.label.text()

    @property
    def toast(self):
        return self.window.toast.label.text()
