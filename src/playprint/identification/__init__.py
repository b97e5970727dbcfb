"""Who played this: views of known play, their evidence, and its calibration."""
