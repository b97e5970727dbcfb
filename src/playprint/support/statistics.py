"""What all the statistical tests share."""

SIGNIFICANCE_LEVEL = 0.05
