"""What is stored for 20,000 raws: reading it, a paste onto all of them, and closing in the middle of that."""

import os
import threading
import time
from pathlib import Path

from benchmarks.frames import frame
from benchmarks.measure import gigabytes, report, seconds
from photosite.edit.adjustments import COLOUR, LIGHT
from photosite.edit.edit import Edit
from photosite.raw.header import read_header
from photosite.store.changes import Change
from photosite.store.document import Document, record
from photosite.store.journal import Journal
from photosite.store.saver import Saver

RAWS = 20_000


def sidecars(folder: Path) -> None:
    data, raws = frame(folder / "0.dng", 0.002).read_bytes(), [folder / f"{number}.dng" for number in range(RAWS)]
    for raw in raws:
        raw.write_bytes(data + raw.name.encode())
    journal = Journal(print)
    documents = [Document(raw, journal) for raw in raws]
    report("Capture time, lens and ISO", f"{seconds(lambda: [read_header(raw) for raw in raws]):.1f} s")
    report("Every photo's state", f"{seconds(lambda: [each.reload() for each in documents]):.1f} s")
    values = Edit(exposure_ev=0.5, contrast=10, vibrance=20).of_groups({LIGHT, COLOUR})
    report("A paste, into the journal", f"{seconds(lambda: record(journal, documents, Change('1', values))):.2f} s")

    halfway, start = threading.Event(), time.perf_counter()
    saver = Saver(journal, lambda _: None, lambda saved, total: halfway.set() if 2 * saved > total else None)
    halfway.wait()
    report("  half of its sidecars", f"{time.perf_counter() - start:.1f} s")
    report("  closing then", f"{seconds(saver.close):.1f} s")
    while journal.last_number():
        time.sleep(0.1)
    report("  all of its sidecars", f"{time.perf_counter() - start:.1f} s")
    report("  memory", f"{gigabytes(os.getpid(), 'VmHWM'):.2f} GB")
