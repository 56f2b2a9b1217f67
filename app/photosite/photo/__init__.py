"""An opened photo: its mosaic, camera profile, lens and Warp."""
