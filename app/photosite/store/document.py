"""A photo's edit while it is being worked on.

Only changes are ever saved, so what another program wrote meanwhile survives. Changes that cannot go into the
sidecar are held in the user's data folder, apply as if they had, and move there once they can.
"""

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import Any

from photosite import folders
from photosite.edit.edit import Edit, format_values, parse_values
from photosite.errors import PhotositeError
from photosite.store.atomic import write_atomically
from photosite.store.sidecar import Sidecar, read_sidecar, sidecar_path, update_sidecar


class Document:
    def __init__(self, raw: Path) -> None:
        self.raw = raw
        self.problem = ""
        """Why the sidecar cannot be read or written, if it cannot."""
        self.at_risk = False
        """Whether there are changes that exist only in memory."""
        self._stored = Sidecar()
        self._changes: dict[str, Any] = {}
        self._new_rating: int | None = None
        name = hashlib.sha256(os.fsencode(raw.resolve())).hexdigest()[:32]
        self._held = folders.user_data() / "held-edits" / f"{name}.json"
        with contextlib.suppress(OSError, ValueError, KeyError):
            held = json.loads(self._held.read_bytes())
            self._changes, self._new_rating = parse_values(held["changes"]), held["rating"]
        self.reload()

    @property
    def edit(self) -> Edit:
        return self._stored.edit.changed(**self._changes)

    @property
    def rating(self) -> int:
        return self._stored.rating if self._new_rating is None else self._new_rating

    @property
    def unsaved(self) -> bool:
        return bool(self._changes) or self._new_rating is not None

    def checked(self) -> Sidecar:
        if self.problem:
            raise PhotositeError(self.problem)
        return Sidecar(self.edit, self.rating)

    def change(self, values: dict[str, Any]) -> None:
        """Takes an Edit's fields, and `rating`."""
        values = dict(values)
        self._new_rating = values.pop("rating", self._new_rating)
        self._changes |= values
        self.at_risk = True

    def value(self, name: str) -> Any:
        return self.rating if name == "rating" else getattr(self.edit, name)

    def reload(self) -> bool:
        """Returns whether another program had changed the edit or the rating."""
        before = self._stored
        try:
            self._stored = read_sidecar(self.raw)
            self.problem = self.problem if self.unsaved else ""
        except PhotositeError as error:
            self.problem = str(error)
        return self._stored != before

    def save(self) -> None:
        if not self.unsaved:
            return
        try:
            edit = update_sidecar(self.raw, self._changes, self._new_rating)
        except PhotositeError as error:
            self._hold(str(error))
        except OSError as error:
            self._hold(f"{sidecar_path(self.raw).name} cannot be written ({error.strerror})")
        else:
            self._stored = Sidecar(edit, self.rating)
            self._changes, self._new_rating, self.problem, self.at_risk = {}, None, "", False
            with contextlib.suppress(OSError):
                self._held.unlink()

    def _hold(self, problem: str) -> None:
        self.problem = problem
        if not self.at_risk:  # They are held already.
            return
        held = {"raw": str(self.raw), "changes": format_values(self._changes), "rating": self._new_rating}
        with contextlib.suppress(OSError):
            self._held.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._held, json.dumps(held).encode())
            self.at_risk = False
