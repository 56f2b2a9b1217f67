# The self-contained desktop build: desktop.py runs this, on the system that the build is for.
import runpy
import sys
from pathlib import Path

from PySide6.QtGui import QImage
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

import photosite

HERE, WORK = Path(SPECPATH), Path(workpath)
ROOT = HERE.parent
# They would add 400 MB, and work only with NVIDIA's own libraries, which are not included.
NVIDIA = ("onnxruntime_providers_cuda", "onnxruntime_providers_tensorrt", "cudart", "cublas", "cudnn", "curand", "nvinfer")
# A Linux system's graphics drivers need its own copies of these, which may be newer than the ones here.
DRIVERS = ("libstdc++.so", "libgcc_s.so", "libgbm.so")
# GTK cannot be moved to another system, whose modules it would load. The desktop's portal supplies the dialogs.
GTK = ("libqgtk3", "libgtk-3", "libgdk", "libatk", "libatspi", "libcairo", "libpango", "libepoxy", "libpixman")
# OpenCV's video reader, and the C library that Windows always takes from itself.
UNUSED = ("opencv_videoio_ffmpeg", "ucrtbase", "api-ms-win-")

(WORK / "THIRD-PARTY-NOTICES.txt").write_text(runpy.run_path(HERE / "notices.py")["notices"](), encoding="utf-8")
QImage(str(ROOT / "resources" / "icons" / "photosite.svg")).save(str(WORK / "icon.png"))

data = [(ROOT / folder, f"photosite/{folder}") for folder in ("gpu_shaders", "models", "resources")]
data += [(file, ".") for file in (WORK / "THIRD-PARTY-NOTICES.txt", ROOT / "LICENSE", ROOT / "training" / "photos.csv")]
analysis = Analysis(
    [HERE / "frozen_main.py"],
    pathex=[str(ROOT / "app")],
    datas=data + collect_data_files("lensfunpy"),
    binaries=collect_dynamic_libs("onnxruntime_ep_webgpu"),
    hiddenimports=[*collect_submodules("photosite"), *collect_submodules("imagecodecs"), "onnxruntime_ep_webgpu"],
    excludes=["torch", "matplotlib", "scipy", "tkinter", "pytest", "mypy", "onnx"],
)
binaries = [item for item in analysis.binaries if not any(name in item[0] for name in NVIDIA + DRIVERS + GTK + UNUSED)]
modules = PYZ(analysis.pure)


def program(name, console):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=str(WORK / "icon.png"))


programs = [program("photosite", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("Photosite Editor", console=False))
folder = COLLECT(*programs, binaries, analysis.datas, name="photosite")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Photosite.app",
        icon=str(WORK / "icon.png"),
        bundle_identifier="app.photosite.Photosite",
        version=photosite.__version__,
    )
