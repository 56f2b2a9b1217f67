"""Mends what the sensor got wrong, in place, before either demosaic sees the mosaic."""
