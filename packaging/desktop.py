"""Builds the desktop program for the system that this runs on, packs it for download, and tries the download."""

import argparse
import hashlib
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from trial import try_program

import photosite

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
NAME = f"Photosite-{photosite.__version__}-{platform.system().replace('Darwin', 'macOS')}-{platform.machine()}"
# The build brings Qt's libraries for X11 and Wayland with it, but not what belongs to the graphics driver.
CONTROL = """Package: photosite
Version: {version}
Architecture: {architecture}
Maintainer: The Photosite project
Installed-Size: {kilobytes}
Depends: libc6 (>= {glibc}), libstdc++6, libegl1, libgl1, libvulkan1, mesa-vulkan-drivers,
 libwayland-cursor0, libwayland-egl1, fontconfig-config, xkb-data, ca-certificates
Section: graphics
Priority: optional
Description: Raw editor that demosaics and denoises in one learned step
"""


def freeze(folder: Path) -> Path:
    """Returns the folder that holds the program."""
    places = (f"--workpath={folder / 'pyinstaller'}", f"--distpath={folder / 'frozen'}")
    shutil.rmtree(folder / "pyinstaller", ignore_errors=True)  # PyInstaller does not notice all that has changed.
    _run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *places, HERE / "photosite.spec")
    return folder / "frozen" / ("Photosite.app" if sys.platform == "darwin" else "photosite")


def pack_for_windows(program: Path, downloads: Path, scratch: Path) -> Path:
    """Like the others, returns the program as a user gets it from the download."""
    archive = shutil.make_archive(str(downloads / NAME), "zip", program.parent, program.name)
    shutil.unpack_archive(archive, scratch)
    return scratch / program.name / "Photosite Editor.exe"


def pack_for_macos(program: Path, downloads: Path, scratch: Path) -> Path:
    """Python's zip would lose the bundle's links, and with them its signature."""
    _run("ditto", "-c", "-k", "--keepParent", program, downloads / f"{NAME}.zip")
    _run("ditto", "-x", "-k", downloads / f"{NAME}.zip", scratch)
    return scratch / program.name / "Contents" / "MacOS" / "photosite"


def pack_for_linux(program: Path, downloads: Path, scratch: Path) -> Path:
    if shutil.which("dpkg-deb"):
        _debian_package(program, downloads, scratch / "package")
    _single_file(program, downloads / f"{NAME}.run", scratch / "program.tar.gz")
    return Path(shutil.copy(downloads / f"{NAME}.run", scratch))


def _single_file(program: Path, target: Path, archive: Path) -> None:
    with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
        tar.add(program, ".")
    packed, script = archive.read_bytes(), (HERE / "launcher.sh").read_text(encoding="utf-8")
    script = script.replace("@BUILD@", hashlib.sha256(packed).hexdigest()[:16]).replace("@BYTES@", str(len(packed)))
    target.write_bytes(script.encode() + packed)
    target.chmod(0o755)


def _debian_package(program: Path, downloads: Path, root: Path) -> None:
    shutil.copytree(program, root / "opt" / "photosite", symlinks=True)
    for folder, file in {
        "applications": HERE / "photosite.desktop",
        "metainfo": HERE / "app.photosite.Photosite.metainfo.xml",
        "icons/hicolor/scalable/apps": ROOT / "resources" / "icons" / "photosite.svg",
    }.items():
        (root / "usr" / "share" / folder).mkdir(parents=True)
        shutil.copy(file, root / "usr" / "share" / folder)
    (root / "usr" / "bin").mkdir()
    (root / "usr" / "bin" / "photosite").symlink_to("/opt/photosite/photosite")
    control = CONTROL.format(
        version=photosite.__version__,
        architecture=subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
        kilobytes=sum(file.lstat().st_size for file in root.rglob("*")) // 1024,
        glibc=platform.libc_ver()[1],
    )
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN" / "control").write_text(control, encoding="utf-8")
    _run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z6", "--build", root, downloads)


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT, help="where build/ and dist/ are made")
    parser.add_argument("raws", metavar="RAW", type=Path, nargs="*", help="real raws to export as well")
    options = parser.parse_args()
    (downloads := options.folder / "dist").mkdir(parents=True, exist_ok=True)
    pack = {"win32": pack_for_windows, "darwin": pack_for_macos}.get(sys.platform, pack_for_linux)
    # Users' names, and so their folders, have spaces and letters from outside the system's code page.
    with tempfile.TemporaryDirectory(prefix="Zoë 写真 ", ignore_cleanup_errors=True) as scratch:
        try_program(pack(freeze(options.folder / "build"), downloads, Path(scratch)), Path(scratch), options.raws)
    print(f"The downloads are in {downloads}")


if __name__ == "__main__":
    main()
