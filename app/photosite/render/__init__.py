"""The graphics device, and the stages from a demosaic to finished pixels."""
