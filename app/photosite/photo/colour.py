"""The camera's colour and white balance, by chapter 6 of the DNG specification."""

import numpy as np

from photosite.colorimetry import (
    D50,
    D65,
    REC2020,
    SRGB,
    Chromaticity,
    RgbSpace,
    adaptation,
    kelvin_from_xy,
    xy_from_kelvin,
    xyz_from_xy,
)
from photosite.raw.capture import Calibration, CameraColour

WORKING_SPACE = REC2020
LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
UNKNOWN_CAMERA = Calibration(6504, np.linalg.inv(SRGB.xyz_from_rgb))


def output_from_working(space: RgbSpace) -> np.ndarray:
    return np.linalg.solve(space.xyz_d50_from_rgb, WORKING_SPACE.xyz_d50_from_rgb)


class CameraProfile:
    def __init__(self, colour: CameraColour) -> None:
        self.calibrations = colour.calibrations or (UNKNOWN_CAMERA,)
        neutral = colour.neutral if colour.neutral is not None else self.neutral_under(colour.white_xy or D65)
        self.as_shot_neutral = neutral / neutral.max()
        self.as_shot_white = self.white_of(neutral)
        self.as_shot_kelvin, self.as_shot_tint = kelvin_from_xy(self.as_shot_white)

    @property
    def balance(self) -> np.ndarray:
        """The as-shot multipliers, green's being 1."""
        return self.as_shot_neutral[1] / self.as_shot_neutral

    def neutral_under(self, white: Chromaticity) -> np.ndarray:
        neutral = self._camera_from_xyz(white) @ xyz_from_xy(white)
        return (neutral / neutral.max()).clip(0.02)

    def white_of(self, neutral: np.ndarray) -> Chromaticity:
        """The matrix depends on the answer, so iterate."""
        white = D50
        for _ in range(8):
            xyz = np.linalg.solve(self._camera_from_xyz(white), neutral).clip(1e-4)
            white = (xyz[0] / xyz.sum(), xyz[1] / xyz.sum())
        return white

    def working_from_camera(self, kelvin: float | None, tint: float | None) -> np.ndarray:
        white, neutral = self.as_shot_white, self.as_shot_neutral
        if kelvin is not None or tint is not None:
            white = xy_from_kelvin(kelvin or self.as_shot_kelvin, self.as_shot_tint if tint is None else tint)
            neutral = self.neutral_under(white)
        calibration = self._calibration_under(white)
        if calibration.forward_matrix is None:
            xyz_from_camera = adaptation(white, D50) @ np.linalg.inv(self._camera_from_xyz(white))
        else:
            reference_from_camera = np.linalg.inv(calibration.individual_from_reference)
            xyz_from_camera = calibration.forward_matrix / (reference_from_camera @ neutral) @ reference_from_camera
        matrix = np.linalg.solve(WORKING_SPACE.xyz_d50_from_rgb, xyz_from_camera)
        # Grey is to come out exactly grey, whatever the matrices' rounding.
        return matrix / (matrix @ neutral)[:, None]

    def _camera_from_xyz(self, white: Chromaticity) -> np.ndarray:
        calibration = self._calibration_under(white)
        return calibration.individual_from_reference @ calibration.colour_matrix

    def _calibration_under(self, white: Chromaticity) -> Calibration:
        warm, cool = self.calibrations[0], self.calibrations[-1]
        if warm.kelvin == cool.kelvin:
            return cool
        kelvin = kelvin_from_xy(white)[0]
        share = np.interp(1 / kelvin, (1 / cool.kelvin, 1 / warm.kelvin), (0, 1))

        def between(at_warm: np.ndarray, at_cool: np.ndarray) -> np.ndarray:
            return share * at_warm + (1 - share) * at_cool

        forwards = [matrix for matrix in (warm.forward_matrix, cool.forward_matrix) if matrix is not None]
        return Calibration(
            kelvin,
            between(warm.colour_matrix, cool.colour_matrix),
            between(forwards[0], forwards[-1]) if forwards else None,
            between(warm.individual_from_reference, cool.individual_from_reference),
        )
