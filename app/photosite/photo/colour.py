"""The camera's colour and white balance, by chapter 6 of the DNG specification."""

from dataclasses import replace
from functools import cached_property, lru_cache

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
from photosite.photo.white_balance import Setting, nearest_lamp, setting_for
from photosite.raw.capture import Calibration, CameraColour, HsvTable

WORKING_SPACE = REC2020
LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
UNKNOWN_CAMERA = Calibration(6504, np.linalg.inv(SRGB.xyz_from_rgb))


def output_from_working(space: RgbSpace) -> np.ndarray:
    return space.from_space(WORKING_SPACE)


class CameraProfile:
    """A temperature or tint of None is as shot."""

    def __init__(self, colour: CameraColour) -> None:
        self.colour = colour
        self.calibrations = colour.calibrations or (UNKNOWN_CAMERA,)
        neutral = colour.neutral if colour.neutral is not None else self._neutral_under(colour.white_xy or D65)
        self.as_shot_neutral = neutral / neutral.max()
        # Every frame asks again.
        self.working_from_camera = lru_cache(4)(self._working_from_camera)
        self.hue_sat_map = lru_cache(4)(self._hue_sat_map)

    @property
    def balance(self) -> np.ndarray:
        """The as-shot multipliers, green's being 1."""
        return self.as_shot_neutral[1] / self.as_shot_neutral

    @property
    def baseline_ev(self) -> float:
        return self.colour.baseline_exposure_ev + self.colour.exposure_offset_ev

    @cached_property
    def as_shot(self) -> Setting:
        return self.setting_for(self.as_shot_neutral)

    def neutral_of(self, kelvin: float, tint: float) -> np.ndarray:
        lamp, beyond = nearest_lamp(kelvin, tint)
        neutral = self._neutral_under(xy_from_kelvin(*lamp)) * beyond
        return neutral / neutral.max()

    def setting_for(self, neutral: np.ndarray) -> Setting:
        white = D50
        for _ in range(4):  # The matrix depends on the answer.
            xyz = np.linalg.solve(self._camera_from_xyz(white), neutral).clip(1e-4)
            white = (xyz[0] / xyz.sum(), xyz[1] / xyz.sum())
        return setting_for(neutral, self.neutral_of, kelvin_from_xy(white))

    def _working_from_camera(self, kelvin: float | None, tint: float | None) -> np.ndarray:
        setting = self._setting(kelvin, tint)
        neutral = self.as_shot_neutral if kelvin is None and tint is None else self.neutral_of(*setting)
        white = xy_from_kelvin(*nearest_lamp(*setting)[0])
        calibration, lamp_neutral = self._calibration_under(white), self._neutral_under(white)
        if calibration.forward_matrix is None:
            xyz_from_camera = adaptation(white, D50) @ np.linalg.inv(self._camera_from_xyz(white))
        else:
            reference_from_camera = np.linalg.inv(calibration.individual_from_reference)
            xyz_from_camera = (
                calibration.forward_matrix / (reference_from_camera @ lamp_neutral) @ reference_from_camera
            )
        matrix = np.linalg.solve(WORKING_SPACE.xyz_d50_from_rgb, xyz_from_camera * (lamp_neutral / neutral))
        # Grey is to come out exactly grey, whatever the matrices' rounding.
        return matrix / (matrix @ neutral)[:, None]

    def _hue_sat_map(self, kelvin: float | None, tint: float | None) -> HsvTable | None:
        tables = [each.hue_sat_map for each in self.calibrations if each.hue_sat_map]
        if len(tables) < max(2, len(self.calibrations)):
            return next(iter(tables), None)
        shares = self._shares(xy_from_kelvin(*nearest_lamp(*self._setting(kelvin, tint))[0]))
        return replace(tables[0], entries=np.tensordot(shares, [table.entries for table in tables], 1))

    def _setting(self, kelvin: float | None, tint: float | None) -> Setting:
        return kelvin or self.as_shot[0], self.as_shot[1] if tint is None else tint

    def _neutral_under(self, white: Chromaticity) -> np.ndarray:
        neutral = self._camera_from_xyz(white) @ xyz_from_xy(white)
        return (neutral / neutral.max()).clip(0.02)

    def _camera_from_xyz(self, white: Chromaticity) -> np.ndarray:
        calibration = self._calibration_under(white)
        return calibration.individual_from_reference @ calibration.colour_matrix

    def _shares(self, white: Chromaticity) -> np.ndarray:
        """Two illuminants are mixed by inverse temperature, and three by nearness in that and in tint."""
        warm, cool = self.calibrations[0], self.calibrations[-1]
        if warm.kelvin == cool.kelvin:
            return np.eye(len(self.calibrations))[-1]
        kelvin, tint = kelvin_from_xy(white)
        if len(self.calibrations) == 2:
            share = np.interp(1 / kelvin, (1 / cool.kelvin, 1 / warm.kelvin), (0, 1))
            return np.array([share, 1 - share])
        distances = np.array(
            [np.hypot(1500 / kelvin - 1500 / each.kelvin, (tint - each.tint) / 200) for each in self.calibrations]
        )
        nearness = 1 / (distances**2 + 1e-8)
        return nearness / nearness.sum()

    def _calibration_under(self, white: Chromaticity) -> Calibration:
        if len(self.calibrations) == 1:
            return self.calibrations[0]
        shares = self._shares(white)
        forwards = [each.forward_matrix for each in self.calibrations if each.forward_matrix is not None]
        forward = np.tensordot(shares, forwards, 1) if len(forwards) == len(shares) else next(iter(forwards), None)
        return Calibration(
            kelvin_from_xy(white)[0],
            np.tensordot(shares, [each.colour_matrix for each in self.calibrations], 1),
            forward,
            np.tensordot(shares, [each.individual_from_reference for each in self.calibrations], 1),
        )
