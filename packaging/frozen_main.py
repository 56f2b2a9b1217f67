"""Where the desktop build starts."""

import multiprocessing
import os
import sys

from photosite.cli import start


def keep_libraries_private() -> None:
    """The file manager that Show Folder starts would otherwise load this build's libraries in place of its own."""
    os.environ.pop("LD_LIBRARY_PATH", None)
    if "LD_LIBRARY_PATH_ORIG" in os.environ:
        os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
    for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # Photosite's other processes then find them afresh.


if __name__ == "__main__":
    try:
        multiprocessing.freeze_support()  # The decoder's process is this same program.
    except OSError, EOFError:  # Its parent has ended meanwhile. Windows would show the traceback in a dialog.
        sys.exit(1)
    if sys.platform == "linux":
        keep_libraries_private()
    sys.exit(start())
