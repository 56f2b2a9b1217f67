"""Exports in the background, with their progress in the header."""

import contextlib
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import takewhile
from pathlib import Path

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import QMessageBox, QProgressBar, QWidget

from photosite.errors import explain
from photosite.export.batch import Batch, Outcome
from photosite.export.order import Order
from photosite.export.settings import ExportSettings
from photosite.process_settings import release_free_memory
from photosite.raw.isolation import Decoder
from photosite.store.cache import Cache
from photosite.store.document import Document
from photosite.store.preferences import Preferences
from photosite.ui.shell.export_dialog import ExportDialog
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.plain import Label, button
from photosite.ui.widgets.relay import Relay

FAILURES_SHOWN, NOTICES_SHOWN = 8, 3
NICENESS = 12
# The edits of any further photos are read in the background, which takes a second for two thousand.
MOST_READ_AT_ONCE = 50


class ExportQueue(QWidget):
    finished = Signal(str)
    offered = Signal(str, str, object)
    """In place of `finished`, if there are files to show: the text, a button's, and its call."""

    def __init__(self) -> None:
        super().__init__()
        self.batches: list[Batch] = []
        self.outcomes: list[Outcome] = []
        self._started_at = 0.0
        self._ended: list[Batch] = []
        self._thread, self._relay = ThreadPoolExecutor(1, "export"), Relay(self)
        self._reader = ThreadPoolExecutor(1, "orders")
        self._label, self._bar = Label(wrap=False), QProgressBar(maximum=1000, textVisible=False)
        self._bar.setFixedSize(110, 6)
        self._bar.setAccessibleName("Export progress")
        self.setLayout(row(self._label, self._bar, button("Cancel", self.cancel, "Stop exporting")))
        self.hide()

    def ask(
        self,
        documents: Sequence[Document],
        cache: Cache,
        preferences: Preferences,
        memory: Memory,
        picture: QImage | None = None,
    ) -> bool:
        """`picture` is a small one of the first photo. Returns whether an export has begun."""
        dialog = ExportDialog(self.window(), documents, memory, self.finished.emit, picture)
        if agreed := dialog.ask():
            self.export(documents, dialog.deliveries(), cache, preferences)
        return agreed

    def export(
        self,
        documents: Sequence[Document],
        deliveries: Sequence[ExportSettings],
        cache: Cache,
        preferences: Preferences,
    ) -> None:
        """With the edits as they are now."""
        orders: dict[Document, Order | Exception] = {}
        cancelled = threading.Event()

        def read(some: Sequence[Document]) -> None:
            for document in takewhile(lambda _: not cancelled.is_set(), some):
                try:
                    orders[document] = Order.of(document, {})
                except Exception as error:
                    orders[document] = error

        def order_for(document: Document) -> Order:
            rest.result()
            if isinstance(order := orders.get(document) or Order.of(document, {}), Exception):
                raise order
            return order

        read(documents[:MOST_READ_AT_ONCE])
        rest = self._reader.submit(read, documents[MOST_READ_AT_ONCE:])
        self.add(Batch(list(documents), deliveries, order_for, cache, preferences.device, NICENESS, cancelled))

    def add(self, batch: Batch) -> None:
        if not self.batches:
            self.outcomes, self._started_at, self._ended = [], time.monotonic(), []
        self.batches.append(batch)
        self._thread.submit(self._run, batch)
        self._show_progress(0)
        self.show()

    def cancel(self) -> None:
        for batch in self.batches:
            batch.cancelled.set()

    def shut_down(self) -> None:
        self.cancel()
        self._thread.shutdown()
        self._reader.shutdown()

    def _run(self, batch: Batch) -> None:
        report = self._relay.to(lambda outcome: self.outcomes.append(outcome))
        try:
            with contextlib.closing(Decoder()) as decoder:
                batch.run(decoder, report, self._relay.to(self._show_progress))
        except Exception as error:
            folder = _folder_of(batch)
            report(Outcome(folder, folder, "failed", (explain(folder, error),)))
        release_free_memory()
        self._relay.to(self._end_batch)()

    def _show_progress(self, in_batch: float) -> None:
        done = sum(len(batch.photos) for batch in self._ended) + in_batch
        total = sum(len(batch.photos) for batch in self._ended + self.batches)
        text = f"Exporting {min(total, int(done) + 1)} of {total}"
        passed_over = sum(outcome.state in ("skipped", "outdated") for outcome in self.outcomes)
        worked = done - passed_over / len(self.batches[0].deliveries)
        if worked > 0.3:
            left = (time.monotonic() - self._started_at) / worked * (total - done)
            text += f", {left / 60:.0f} min left" if left > 90 else f", {left:.0f} s left"
        self._label.setText(text)
        self._bar.setValue(round(1000 * done / total))

    def _end_batch(self) -> None:
        batch = self.batches.pop(0)
        self._ended.append(batch)
        if self.batches:
            return
        self.hide()
        states = [outcome.state for outcome in self.outcomes]
        files, folder = sum(len(each.photos) * len(each.deliveries) for each in self._ended), _folder_of(batch)
        summary = f"Exported {states.count('written')} of {files} to {folder}."
        if skipped := states.count("skipped"):
            summary += f" {skipped} already there, and left untouched."
        if outdated := states.count("outdated"):
            summary += f" {outdated} out of date, and left untouched; choose “Replace earlier exports” to renew them."
        notices = [text for outcome in self.outcomes if outcome.state == "written" for text in outcome.messages]
        lines = [f"Cancelled. {summary}" if batch.cancelled.is_set() else summary, *notices[:NOTICES_SHOWN]]
        if len(notices) > NOTICES_SHOWN:
            lines.append(f"And {len(notices) - NOTICES_SHOWN} more notices.")
        text = "\n".join(lines)
        if set(states) - {"failed"}:
            self.offered.emit(text, "Show Folder", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(folder)))
        else:
            self.finished.emit(text)
        failed = (outcome for outcome in self.outcomes if outcome.state == "failed")
        if failures := list(dict.fromkeys(message for outcome in failed for message in outcome.messages)):
            box = QMessageBox(QMessageBox.Icon.Warning, "Export", "", parent=self.window())
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setText("\n\n".join([f"{len(failures)} could not be exported:", *failures[:FAILURES_SHOWN]]))
            box.setDetailedText("\n".join(failures) if len(failures) > FAILURES_SHOWN else "")
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.open()


def _folder_of(batch: Batch) -> Path:
    """That of its files, or the one that holds its presets' folders."""
    return Path(os.path.commonpath([settings.folder for settings in batch.deliveries]))
