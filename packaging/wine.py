#!/usr/bin/env python3
"""Tests and builds Photosite for Windows on a Linux machine, with a Windows Python under Wine.

With no step, it runs the tests, makes the portable zip and checks it. See docs/building.md.
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOCK = ROOT / "packaging" / "requirements.lock"
PYTHON_VERSION = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
TOOLS = ("bwrap", "micromamba", "mmdebstrap", "uv")
# Debian 13 has Wine 10. Debian 12's lacks what wgpu needs.
DEBIAN = "trixie"
DEBIAN_PACKAGES = "wine,wine64,mesa-vulkan-drivers,libvulkan1,fonts-dejavu-core,xvfb,xauth,binutils-mingw-w64-x86-64"
# Qt imports these from Windows, and Wine lacks them. It does without legacy encodings and the screen's profile.
STAND_INS = {
    "icuuc": ("Qt6Core.dll", rb"(?i:ucnv_)\w+"),
    "mscms": ("plugins/platforms/qwindows.dll", rb"\w+(?:Color|Icc)Profile\w*"),
}
RETURN_NOTHING = ".globl nothing\nnothing: xor %eax, %eax\nret\n"
ENVIRONMENT = {
    "KMP_AFFINITY": "disabled",  # PyTorch's OpenMP would ask for the layout of the cores, which Wine cannot give.
    "LANG": "C.UTF-8",
    "PATH": "/usr/bin",
    # Qt finds no font through Wine's DirectWrite. Wine passes on a variable of Qt's only if it has this prefix.
    "WINEQT_QPA_PLATFORM": "windows:fontengine=gdi",
    "WGPU_BACKEND_TYPE": "Vulkan",  # Wine's Direct3D 12 cannot compile wgpu's shaders.
    "WINEDEBUG": "-all",
    # NumPy needs Microsoft's C library, and LibRaw its OpenMP. A crash must not wait for a debugger.
    "WINEDLLOVERRIDES": "ucrtbase,vcomp140,mscms=n,b;mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
}


class Windows:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._debian, self._python, self._prefix = folder / "debian", folder / "python", folder / "prefix"
        self._packages = self._python / "Lib" / "site-packages"

    def set_up(self) -> None:
        """Does only what has not been done, and needs the network only then."""
        self.folder.mkdir(parents=True, exist_ok=True)
        wanted = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
        for name, step in {
            "debian": self._install_debian,
            f"python-{PYTHON_VERSION}": self._install_python,
            f"packages-{wanted[:16]}": self._install_packages,
            "prefix": self._make_prefix,
        }.items():
            if not (stamp := self.folder / f"{name}.done").exists():
                step()
                stamp.touch()

    def python(self, *arguments: str | Path) -> int:
        screen = (
            () if "DISPLAY" in os.environ else ("xvfb-run", "--auto-servernum", "--server-args=-screen 0 1600x1000x24")
        )
        # Through pipes, since Wine gives Python no usable handle for a file or a terminal.
        command = self._in_debian(*screen, "wine", self._python / "python.exe", "-u", *arguments)
        return subprocess.run(["bash", "-o", "pipefail", "-c", ': | "$@" 2>&1 | cat', "wine", *command]).returncode

    def _install_debian(self) -> None:
        shutil.rmtree(self._debian, ignore_errors=True)
        _run("mmdebstrap", "--variant=apt", f"--include={DEBIAN_PACKAGES}", DEBIAN, self._debian)

    def _install_python(self) -> None:
        shutil.rmtree(self._python, ignore_errors=True)
        options = ("--yes", "--quiet", "--platform=win-64", "--override-channels", "--channel=conda-forge")
        _run("micromamba", "create", *options, "--prefix", self._python, f"python={PYTHON_VERSION}", "ucrt")
        # Micromamba puts pip there, and Windows would take it for Lib.
        shutil.rmtree(self._python / "lib", ignore_errors=True)

    def _install_packages(self) -> None:
        platform = ("--python-platform=windows", f"--python-version={PYTHON_VERSION}", f"--python={sys.executable}")
        wanted = ("--constraints", LOCK, "--editable", f"{ROOT}[test,training,packaging]")
        _run("uv", "pip", "install", "--quiet", *platform, "--target", self._packages, *wanted)

    def _make_prefix(self) -> None:
        _run(*self._in_debian("xvfb-run", "--auto-servernum", "sh", "-c", "wineboot --init && wineserver --wait"))
        system = self._prefix / "drive_c" / "windows"
        shutil.copytree(self._debian / "usr/share/fonts/truetype/dejavu", system / "Fonts", dirs_exist_ok=True)
        shutil.copy(self._python / "ucrtbase.dll", system / "system32")
        code, exports = self.folder / "nothing.o", self.folder / "exports.def"
        subprocess.run(self._in_debian("x86_64-w64-mingw32-as", "-o", code), input=RETURN_NOTHING.encode(), check=True)
        for library, (importer, pattern) in STAND_INS.items():
            names = set(re.findall(rb"(%b)\0" % pattern, (self._packages / "PySide6" / importer).read_bytes()))
            exports.write_bytes(b"EXPORTS\n" + b"".join(name + b" = nothing\n" for name in names))
            target = system / "system32" / f"{library}.dll"
            _run(*self._in_debian("x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", target, code, exports))

    def _in_debian(self, *command: str | Path) -> list[str | Path]:
        words: list[str | Path] = ["bwrap", "--bind", self._debian, "/", "--dev", "/dev", "--proc", "/proc"]
        for shared in ("/tmp", ROOT, self.folder):
            words += ["--bind", shared, shared]
        for shown in ("/sys", ROOT.parent / "shared"):  # the processor's description, and the tests' real raws
            words += ["--ro-bind-try", shown, shown]
        variables = ENVIRONMENT | {"HOME": str(self.folder), "WINEPREFIX": str(self._prefix)}
        variables["WINEPATH"] = f"Z:{self._python}/Library/bin".replace("/", "\\")  # for PyInstaller to find
        variables |= {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ}
        words += ["--chdir", ROOT, "--clearenv"]
        for name, value in variables.items():
            words += ["--setenv", name, value]
        return [*words, *command]


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "wine", help="for Wine, Python and the zip")
    parser.add_argument("step", nargs="?", choices=("test", "build", "python"))
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for pytest, desktop.py or Python")
    options = parser.parse_args()
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        parser.error(f"install these programs first: {', '.join(missing)}")
    windows = Windows(options.folder.resolve())
    windows.set_up()
    steps = {"test": ("-m", "pytest"), "build": ("packaging/desktop.py", f"--folder=Z:{windows.folder}"), "python": ()}
    chosen = [options.step] if options.step else ["test", "build"]
    return int(any([windows.python(*steps[step], *options.arguments) for step in chosen]))  # noqa: C419


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"Setting up failed: {error}")
