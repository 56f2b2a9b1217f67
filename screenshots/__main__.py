"""Makes the manual's screenshots and crops, and their credits. It needs no display."""

import argparse
import os
import tempfile
from pathlib import Path

from photosite.learned.object_model import install_from, weights_path

IMAGES = Path(__file__).parents[1] / "docs" / "images"

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m screenshots", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as editor or crops (default: all)")
    parser.add_argument(
        "--photos",
        type=Path,
        default=Path("work/photos"),
        help="from `python -m training gather` (default: work/photos)",
    )
    parser.add_argument("-o", "--out", type=Path, default=IMAGES, help="(default: docs/images)")
    arguments, object_model = parser.parse_args(), weights_path()
    with tempfile.TemporaryDirectory(prefix="photosite-") as scratch:
        os.environ |= {f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CACHE", "CONFIG", "DATA")}
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        os.environ["QT_LOGGING_RULES"] = "default.warning=false"  # That platform warns of each window's size.
        from screenshots import crops, photos, window

        pictures = window.PICTURES | crops.PICTURES
        names = arguments.names or list(pictures)
        if unknown := set(names) - pictures.keys():
            parser.error(f"there is no picture {unknown.pop()}; there are {', '.join(pictures)}")
        if missing := photos.missing_from(arguments.photos):
            parser.error(f"{arguments.photos} lacks {missing[0]}; run `python -m training gather`")
        if "masks" in names:
            if not object_model.exists():
                parser.error("masks needs the object model; select an object in the editor once, to install it")
            install_from(object_model.parent)
        arguments.out.mkdir(parents=True, exist_ok=True)
        for name in names:
            picture = pictures[name](photos.Camera(arguments.photos, Path(scratch, name, "Shoot")))
            # Noise does not survive subsampled colour, and neither does small coloured text.
            picture.save(file := arguments.out / f"{name}.jpg", quality=84, subsampling=0, optimize=True)
            print(f"{file}: {file.stat().st_size // 1000} kB", flush=True)
        (arguments.out / "README.md").write_text(photos.credits(), encoding="utf-8")
