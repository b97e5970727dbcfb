"""One decision of a clone as a small program on vectors, which runs here and in every export."""
