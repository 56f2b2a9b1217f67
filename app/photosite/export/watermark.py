"""A text or a logo on the picture."""

import contextlib
import hashlib
import io
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageDraw, ImageFilter, ImageFont, ImageOps

from photosite.errors import PhotositeError
from photosite.export.settings import PICTURE_FORMATS, PLACES, ExportSettings
from photosite.export.writers import icc_profile

# The plain faces of Linux, Windows and macOS, and then those for further scripts. Pillow knows where systems keep them.
FONTS = (
    "NotoSans-Regular.ttf", "DejaVuSans.ttf", "LiberationSans-Regular.ttf", "segoeui.ttf", "Helvetica.ttc",
    "NotoSansCJK-Regular.ttc", "msyh.ttc", "YuGothR.ttc", "malgun.ttf", "Nirmala.ttf", "Arial Unicode.ttf",
    "DroidSansFallbackFull.ttf",
)  # fmt: skip
# Text is drawn once at this size, and scaled like a logo.
FONT_PIXELS = 320
LONGEST_TEXT, LARGEST_LOGO_PIXELS = 200, 50_000_000
MARGIN, SHADOW_OPACITY = 0.025, 0.55


class Watermark:
    def __init__(self, settings: ExportSettings) -> None:
        """Raises PhotositeError if it cannot be made, since a picture must not go out without it."""
        if settings.format not in PICTURE_FORMATS:
            raise PhotositeError(f"a {settings.format} cannot have a watermark; only a JPEG or a TIFF can")
        self._settings, self._lines = settings, 1
        if settings.watermark_image:
            self._image = _logo(Path(settings.watermark_image), settings.space)
        else:
            self._image = _lettering(text := settings.watermark.strip(), settings.watermark_font)
            self._lines += text.count("\n")

    @property
    def identity(self) -> list[object]:
        settings, digest = self._settings, hashlib.sha256(self._image.tobytes()).hexdigest()
        return [digest, settings.watermark_place, float(settings.watermark_size), float(settings.watermark_opacity)]

    def draw_on(self, pixels: np.ndarray) -> None:
        settings, (height, width) = self._settings, pixels.shape[:2]
        margin = int(MARGIN * min(width, height))
        room, size = np.array([width, height]) - 2 * margin, np.array(self._image.size)
        scale = min(self._lines * settings.watermark_size / 100 * min(width, height) / size[1], *(room / size))
        across, down = np.maximum(1, (size * scale).round()).astype(int).tolist()
        mark = np.asarray(self._image.resize((across, down), Image.Resampling.LANCZOS))
        row, column = divmod(PLACES.index(settings.watermark_place), 3)
        left, top = margin + (room - (across, down)) * (column, row) // 2
        white = np.iinfo(pixels.dtype).max
        for under, over in zip(pixels[top : top + down, left : left + across, :3], mark, strict=True):
            alpha = over[:, 3:] * np.float32(settings.watermark_opacity / 100 / 255)
            under[:] = under * (1 - alpha) + over[:, :3] * np.float32(white / 255) * alpha + 0.5


def _logo(path: Path, space: str) -> Image.Image:
    try:
        return _read_logo(path, space, path.stat().st_mtime_ns)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "it is not a PNG, JPEG or TIFF that can be read"
        raise PhotositeError(f"the watermark {path} cannot be used: {cause}") from error


@lru_cache(2)
def _read_logo(path: Path, space: str, _version: int) -> Image.Image:
    """Without its empty margins, and in the export's colours."""
    with Image.open(path) as file:
        if file.width * file.height > LARGEST_LOGO_PIXELS:
            raise PhotositeError(f"the watermark {path} is larger than the limit of 50 megapixels")
        image, embedded = ImageOps.exif_transpose(file), file.info.get("icc_profile")
    if image.mode.startswith("I"):  # Pillow would clip 16 bits of grey, not scale them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    logo = image.convert("RGBA")
    if not (bounds := logo.getbbox()):
        raise PhotositeError(f"the watermark {path} is wholly transparent")
    logo = logo.crop(bounds)
    for profile in filter(None, (embedded, icc_profile("srgb"))):
        with contextlib.suppress(ImageCms.PyCMSError):  # That of a grey or CMYK file does not fit RGB.
            ImageCms.profileToProfile(logo, io.BytesIO(profile), io.BytesIO(icc_profile(space)), inPlace=True)
            break
    return logo


@lru_cache(2)
def _lettering(text: str, font_file: str) -> Image.Image:
    """White, with a soft shadow by which it shows on white too."""
    if len(text) > LONGEST_TEXT:
        raise PhotositeError(f"the watermark's text is longer than the limit of {LONGEST_TEXT} characters")
    text = text.replace("\t", " ")
    font, edge = _font_for(text, font_file), FONT_PIXELS // 10
    left, top, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, font, align="center")
    # As high as a line, whichever letters it has.
    top, bottom = min(top, font.getbbox("Hg")[1]), max(bottom, font.getbbox("Hg")[3])
    letters = Image.new("L", (int(right - left) + 2 * edge, int(bottom - top) + 2 * edge))
    ImageDraw.Draw(letters).text((edge - left, edge - top), text, 255, font, align="center")
    shadow = letters.filter(ImageFilter.GaussianBlur(edge / 2.5)).point(lambda value: value * SHADOW_OPACITY)
    black, white = Image.new("L", letters.size), Image.new("L", letters.size, 255)
    return Image.alpha_composite(*(Image.merge("RGBA", [x, x, x, a]) for x, a in ((black, shadow), (white, letters))))


def _font_for(text: str, font_file: str) -> ImageFont.FreeTypeFont:
    lacking = ""
    for font in _fonts(font_file):
        small = font.font_variant(size=24)
        blank = bytes(small.getmask("\uffff"))
        missing = [letter for letter in text if not letter.isspace() and bytes(small.getmask(letter)) == blank]
        if not missing:
            return font
        lacking = lacking or missing[0]
    where = f"{font_file} has no" if font_file else "no font was found that has"
    raise PhotositeError(f"{where} “{lacking}” for the watermark; choose a font that has it")


def _fonts(font_file: str) -> Iterator[ImageFont.FreeTypeFont]:
    if font_file:
        try:
            yield ImageFont.truetype(font_file, FONT_PIXELS)
        except OSError as error:
            raise PhotositeError(f"the font {font_file} cannot be used: {error}") from error
        return
    for name in FONTS:
        with contextlib.suppress(OSError):
            yield ImageFont.truetype(name, FONT_PIXELS)
    if isinstance(own := ImageFont.load_default(FONT_PIXELS), ImageFont.FreeTypeFont):
        yield own
