"""The stages from the demosaics to finished pixels. renderer.py lists them in their order."""
