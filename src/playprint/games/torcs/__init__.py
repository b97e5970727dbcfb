"""The racing game TORCS, as Debian builds it."""
