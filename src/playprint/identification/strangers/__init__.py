"""Whether a run is by a known player at all: open-set identification."""
