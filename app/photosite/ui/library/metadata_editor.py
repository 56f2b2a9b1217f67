"""Title, caption, keywords, creator and copyright, of one photo or of many."""

import re
from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from photosite.edit.controls import controls_of
from photosite.edit.notes import Notes, tidy_word
from photosite.edit.paths import Values
from photosite.store.document import Document
from photosite.ui.widgets.layouts import column
from photosite.ui.widgets.plain import Label, leave_field

FIELDS = ("title", "caption", "keywords", "creator", "copyright")
LINES = {"caption": 3, "keywords": 3}
CONTROLS = controls_of(Notes)
DIFFERENT = "They differ; type to replace them all"
ON_SOME = "*"
# A larger selection is summed up in slices, between which the window carries on.
AT_ONCE = 400


class MetadataEditor(QWidget):
    changed = Signal(str, object, object)
    """What to call the change, the documents that it was typed for, and its values."""

    def __init__(self) -> None:
        super().__init__()
        self.fields = {name: self._field(name) for name in FIELDS}
        self._note = Label(role="quiet")
        self._documents: list[Document] = []
        self._shown = dict.fromkeys(FIELDS, "")
        self._typed_in: set[str] = set()
        self._counts: dict[str, Counter[str]] = {}
        self._counted, self._timer = 0, QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._count)
        parts = [column(Label(CONTROLS[name].label, "quiet"), field, spacing=2) for name, field in self.fields.items()]
        parts[FIELDS.index("keywords")].addWidget(self._note)
        self.setLayout(column(*parts, None, spacing=8))
        self.show_documents([])

    def show_documents(self, documents: Sequence[Document]) -> None:
        """Call it again when they have changed. It reads no file, and what is being typed for them stays."""
        if (documents := list(documents)) != self._documents:
            self.finish_typing()
        self._documents, self._counted = documents, 0
        self._counts = {name: Counter() for name in FIELDS}
        self.setEnabled(bool(documents))
        self._count()

    def finish_typing(self) -> None:
        for name in list(self._typed_in):
            self._finish(name)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        name = field.property("note")
        if event.type() == QEvent.Type.FocusOut:
            self._finish(name)
        if not isinstance(event, QKeyEvent):
            return False
        escape, enter = event.key() == Qt.Key.Key_Escape, event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (escape or enter) or (name == "caption" and event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            return False
        if event.type() == QEvent.Type.KeyPress:
            if escape:
                self._put(name, self._shown[name])
            self._finish(name)
            leave_field(self.fields[name])
        event.accept()  # The window's own shortcuts for these keys are not meant.
        return True

    def _field(self, name: str) -> QLineEdit | QPlainTextEdit:
        field = QPlainTextEdit(tabChangesFocus=True) if name in LINES else QLineEdit()
        if name in LINES:
            field.setFixedHeight(field.fontMetrics().lineSpacing() * LINES[name] + 12)
        field.setProperty("note", name)
        field.setAccessibleName(CONTROLS[name].label)
        field.setToolTip(CONTROLS[name].tip)
        field.installEventFilter(self)
        field.textChanged.connect(lambda *_: self._typed_in.add(name))
        return field

    def _count(self) -> None:
        documents = self._documents[self._counted : self._counted + AT_ONCE]
        for name, counts in self._counts.items():
            if name == "keywords":
                counts.update(word for each in documents for word in each.value(name))
            elif len(counts) < 2:
                counts.update(each.value(name) for each in documents)
        self._counted += len(documents)
        if self._counted < len(self._documents):
            self._timer.start()
            return
        self._timer.stop()
        for name, counts in self._counts.items():
            text, differ = next(iter(counts), ""), len(counts) > 1 and name != "keywords"
            if name == "keywords":
                text = ", ".join(word + ON_SOME if count < self._counted else word for word, count in counts.items())
                self._note.setText(f"{ON_SOME} Only on some. Remove the star to give it to all.")
                self._note.setVisible(any(count < self._counted for count in counts.values()))
            self.fields[name].setPlaceholderText(DIFFERENT if differ else "")
            if name not in self._typed_in:
                self._put(name, "" if differ else text)

    def _put(self, name: str, text: str) -> None:
        field = self.fields[name]
        if text != self._text(name):
            if isinstance(field, QLineEdit):
                field.setText(text)
                field.setCursorPosition(0)
            else:
                field.setPlainText(text)
        self._shown[name] = self._text(name)
        self._typed_in.discard(name)

    def _text(self, name: str) -> str:
        field = self.fields[name]
        return field.text() if isinstance(field, QLineEdit) else field.toPlainText()

    def _finish(self, name: str) -> None:
        if name not in self._typed_in:
            return
        self._typed_in.remove(name)
        before, text = self._shown[name], self._text(name)
        self._shown[name] = text
        if name == "keywords":
            values = keyword_changes(before, text, self._counts[name])
        else:
            # Where they differ the field is empty, so it takes a space to empty them all.
            values = {name: CONTROLS[name].format(text).strip()} if text != before else {}
        if values and self._documents:
            self.changed.emit(CONTROLS[name].label, self._documents, values)


def keyword_changes(before: str, after: str, known: Counter[str]) -> Values:
    """Only those that were typed or deleted change, so that each photo keeps its others."""
    old, new = _words(before, known), _words(after, known)
    removed = {f"keywords/{word}": False for word in old if word not in new}
    return removed | {f"keywords/{word}": True for word, on_all in new.items() if on_all and not old.get(word)}


def _words(text: str, known: Counter[str]) -> dict[str, bool]:
    """Each with whether it is meant for all. Another program may have made one with a comma or a star in it."""
    odd = sorted((word for word in known if re.search(r"[,;*]", word)), key=len, reverse=True)
    words: dict[str, bool] = {}
    whole = "".join(rf"{re.escape(word)}\*?(?=\s*(?:[,;\n]|$))|" for word in odd)
    for found in re.findall(rf"\s*({whole}[^,;\n]+)", text):
        word = tidy_word(found)
        on_some = word not in known and word.endswith(ON_SOME) and word[:-1] in known
        if word:
            words[word[:-1] if on_some else word] = words.get(word[:-1], False) if on_some else True
    return words
