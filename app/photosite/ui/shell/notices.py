"""What the window has to say. It floats over the photos, so that nothing moves when it comes."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.plain import Label, button, icon, tool_button

MARGIN, WIDEST = 12, 760
# The canvas shows its progress at the very bottom.
ABOVE_BADGES = 90
TOAST_MS, READING_MS_PER_LETTER = 2200, 80


class Floating(QFrame):
    def __init__(self, name: str, *, at_top: bool) -> None:
        super().__init__()
        self.setObjectName(name)
        self.label, self._at_top = Label(), at_top

    def float_over(self, widget: QWidget) -> None:
        if earlier := self.parentWidget():
            earlier.removeEventFilter(self)
        self.setParent(widget)
        widget.installEventFilter(self)
        self.show_text(self.label.text())

    def show_text(self, text: str) -> None:
        self.label.setText(text)
        self.setAccessibleName(text)
        if self.parentWidget():
            self.setVisible(bool(text))
            self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        room, layout = self.parentWidget(), self.layout()
        assert room
        assert layout
        self.label.setWordWrap(False)
        layout.invalidate()
        width = min(layout.sizeHint().width() + 4, WIDEST, room.width() - 2 * MARGIN)
        self.label.setWordWrap(True)
        layout.activate()
        height = max(self.heightForWidth(width), layout.minimumSize().height())
        top = MARGIN if self._at_top else room.height() - height - ABOVE_BADGES
        self.setGeometry((room.width() - width) // 2, top, width, height)
        self.raise_()


class Message(NamedTuple):
    text: str = ""
    verb: str = ""
    """For a button that calls `run`."""
    run: Callable[[], object] = lambda: None


class Notice(Floating):
    """For what the user must not miss."""

    def __init__(self) -> None:
        super().__init__("notice", at_top=True)
        self._passing = self._result = Message()
        self._lasting: list[str] = []
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.offer_button = button("", self._accept)
        self.dismiss_button = tool_button("Dismiss", icon("cull-close"), side=14)
        self.dismiss_button.clicked.connect(self._dismiss)
        layout = row(self.label, self.offer_button, self.dismiss_button, spacing=12)
        layout.setContentsMargins(14, 8, 8, 8)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def say(self, text: str) -> None:
        """Replaces what was last said or offered."""
        self._passing = Message(text)
        self._show()

    def offer(self, text: str, verb: str, run: Callable[[], object]) -> None:
        """Says it with a button."""
        self._passing = Message(text, verb, run)
        self._show()

    def keep_offering(self, text: str, verb: str, run: Callable[[], object]) -> None:
        """For the end of a long task, which a step to the next photo must not wipe away."""
        self._result = Message(text, verb, run)
        self._show()

    def keep_saying(self, text: str) -> None:
        """Until it is dismissed."""
        self._lasting.append(text)
        self._show()

    def _accept(self) -> None:
        if (taken := self._passing).verb:
            self._passing = Message()
        else:
            taken, self._result = self._result, Message()
        self._show()
        taken.run()

    def _dismiss(self) -> None:
        self._lasting, self._result = [], Message()
        self.say("")

    def _show(self) -> None:
        self.offer_button.setText(verb := self._passing.verb or self._result.verb)
        self.offer_button.setAccessibleName(verb or "Accept")
        self.offer_button.setHidden(not verb)
        self.show_text("\n".join(filter(None, [*self._lasting, self._result.text, self._passing.text])))


class Toast(Floating):
    """Says for a moment what an action did."""

    def __init__(self) -> None:
        super().__init__("toast", at_top=False)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(layout := row(self.label))
        layout.setContentsMargins(16, 8, 16, 8)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(lambda: self.show_text(""))

    def say(self, text: str) -> None:
        self.show_text(text)
        self._timer.start(max(TOAST_MS, READING_MS_PER_LETTER * len(text)))
