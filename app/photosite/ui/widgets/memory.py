"""The window's own memory: its layout, recent files and last choices."""

import contextlib
import json
import shutil
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSettings

from photosite import folders
from photosite.store.settings_file import DAMAGE, Notify, set_aside


class Memory:
    def __init__(self, notify: Notify) -> None:
        self._path, self._notify = folders.user_config() / "window.ini", notify

    def settings(self) -> QSettings:
        return QSettings(str(self._path), QSettings.Format.IniFormat)

    def recall[T](self, key: str, parse: Callable[[Any], T], default: T) -> T:
        """What `keep` stored. If that is damaged, a copy of the file is set aside and the other keys stay."""
        if (text := self.settings().value(key)) is None:
            return default
        try:
            return parse(json.loads(text))
        except DAMAGE as error:
            aside = set_aside(self._path, error, self._notify)
            with contextlib.suppress(OSError):
                shutil.copy(aside, self._path)
            self.settings().remove(key)
            return default

    def keep(self, key: str, value: object) -> None:
        self.settings().setValue(key, json.dumps(value))
