"""What the Help menu shows."""

from PySide6.QtGui import QFontDatabase, QTextCursor
from PySide6.QtWidgets import QMessageBox, QPlainTextEdit, QWidget

from photosite import __version__
from photosite.log import log_path
from photosite.ui.widgets.dialog import Dialog
from photosite.ui.widgets.plain import Label

ABOUT = f"""<h3>Photosite {__version__}</h3><p>A raw editor that demosaics and denoises in one learned step.</p>
<p>Free software under the GNU GPL, version 3 or later. It never writes to a raw, and uses the network only
for a download that you ask for.</p>"""


def show_about(parent: QWidget) -> None:
    QMessageBox.about(parent, "About Photosite", ABOUT)


def show_log(parent: QWidget) -> None:
    try:
        text = log_path().read_text(encoding="utf-8", errors="replace")
    except OSError:
        text = "Nothing has failed."
    dialog, page = Dialog(parent, "Log", "Close", cancel=False), QPlainTextEdit(text, readOnly=True)
    page.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    page.setMinimumSize(760, 420)
    page.moveCursor(QTextCursor.MoveOperation.End)
    dialog.add_wide("Log", page)
    dialog.form.addRow(Label(str(log_path()), "quiet"))
    dialog.ask()
