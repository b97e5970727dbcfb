"""The names of the columns that a recording implies. Stored models refer to them, so they cannot change."""

WAIT = "seconds since the last step"
OTHERS_LAST = "others' last "  # and then an action's name
