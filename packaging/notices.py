"""The licences of every Python package that Photosite depends on, as they are installed."""

import re
from importlib.metadata import Distribution, distribution

from packaging.requirements import Requirement

# These wheels hold no licence file, or bundle a library without its own.
REMARKS = """Photosite is free software under the GNU GPL, version 3 or later (see LICENSE).
Qt and PySide6 are used under the GNU LGPL, version 3; their sources are at https://download.qt.io.
lensfun is under the GNU LGPL, version 3, and its database under CC BY-SA 3.0.
LibRaw is used under the GNU LGPL, version 2.1. Exiv2 is under the GNU GPL, version 2 or later.
The graphs in models/objects are those of SAM 2.1 by Meta, under the Apache License 2.0.
The photographs that the models learned from are credited in photos.csv."""


def dependencies(name: str, found: dict[str, Distribution]) -> dict[str, Distribution]:
    for requirement in map(Requirement, distribution(name).requires or ()):
        if requirement.name not in found and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            found[requirement.name] = distribution(requirement.name)
            dependencies(requirement.name, found)
    return found


def notices() -> str:
    parts = [REMARKS]
    for name, package in sorted(dependencies("photosite", {}).items()):
        licence = (package.metadata["License-Expression"] or package.metadata["License"] or "").partition("\n")[0]
        parts.append(f"{'=' * 80}\n{name} {package.version}    {licence}")
        files = [file for file in package.files or () if re.search("licen[cs]e|copying|notices", str(file), re.I)]
        parts += [file.read_binary().decode(errors="replace") for file in files if file.suffix not in (".py", ".pyc")]
    return "\n\n".join(parts)
