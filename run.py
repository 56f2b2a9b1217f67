#!/usr/bin/env python3
"""Sets Photosite up in .venv beside this file, and starts it. With --test, runs the checks and the tests instead."""

import ctypes.util
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = "python.exe" if os.name == "nt" else "python"
# ONNX Runtime and lensfunpy have no build for a later one yet.
PYTHON_VERSION = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
# What Qt and wgpu need of a Linux system, and the Debian package of each.
LIBRARIES = {
    "dbus-1": "libdbus-1-3",
    "EGL": "libegl1",
    "fontconfig": "libfontconfig1",
    "GL": "libgl1",
    "glib-2.0": "libglib2.0-0",
    "vulkan": "libvulkan1",
    "vulkan_lvp": "mesa-vulkan-drivers",
    "wayland-cursor": "libwayland-cursor0",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-shape": "libxcb-shape0",
    "xkbcommon-x11": "libxkbcommon-x11-0",
}
PYTEST = ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"], PYTEST)


def install_system_libraries() -> None:
    missing = [package for library, package in LIBRARIES.items() if not ctypes.util.find_library(library)]
    if not importlib.util.find_spec("ensurepip"):
        missing.append("python3-venv")
    if missing and shutil.which("apt-get"):
        print("Installing system packages:", *missing, flush=True)
        apt = ["sudo"] * (os.geteuid() != 0) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        subprocess.run([*apt, "update"], check=False)  # One stale source must not stop the rest.
        subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *missing], check=True)
    elif missing:
        print("If Photosite does not start, install what Debian calls:", *missing, file=sys.stderr)


def create_environment() -> None:
    """If this Python is of another version, uv finds the right one or downloads it."""
    if sys.version.startswith(f"{PYTHON_VERSION}."):
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
        return
    print(f"Looking for Python {PYTHON_VERSION}, and downloading it if it is missing.", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        scripts = Path(folder, SCRIPTS.name)
        subprocess.run([scripts / PYTHON, "-m", "pip", "install", "--quiet", "uv"], check=True)
        subprocess.run([scripts / "uv", "venv", "--quiet", "--clear", f"--python={PYTHON_VERSION}", VENV], check=True)


def install(extras: str) -> None:
    """Does nothing, and needs no network, unless the dependencies have changed."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode()).hexdigest()
    stamp = VENV / f"installed-{PYTHON_VERSION}-{wanted[:16]}"
    if stamp.exists():
        return
    if sys.platform == "linux":
        install_system_libraries()
    settings = VENV / "pyvenv.cfg"
    if not ((SCRIPTS / PYTHON).exists() and f"= {PYTHON_VERSION}" in settings.read_text(encoding="utf-8")):
        create_environment()
    subprocess.run([SCRIPTS / PYTHON, "-m", "ensurepip"], check=True, stdout=subprocess.DEVNULL)
    subprocess.run([SCRIPTS / PYTHON, "-m", "pip", "install", "--editable", f".{extras}"], cwd=ROOT, check=True)
    stamp.touch()


def main(arguments: list[str]) -> int:
    if arguments == ["--test"]:
        install("[test,training]")
        return max(subprocess.run([SCRIPTS / tool, *options], cwd=ROOT).returncode != 0 for tool, *options in CHECKS)
    install("")
    return subprocess.run([SCRIPTS / "photosite", *arguments]).returncode


if __name__ == "__main__":
    try:
        sys.exit(int(main(sys.argv[1:])))
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"Setting up failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
