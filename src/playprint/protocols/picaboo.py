"""The columns of Pic-a-boo's actions, and of the 19 observations in Freitas's paper."""

from playprint.recordings.schema import Action

GAME = "picaboo"

# Horizontal: 0 none, 1 right, 2 left. Vertical: 0 none, 1 up, 2 down.
CHOICES = {"act_horizontal": 3, "act_vertical": 3, "act_flash": 2, "act_taunt": 2}
ACTIONS = tuple(Action(name, choices=choices) for name, choices in CHOICES.items())

BODIES = ("self", "target1", "target2", "target3")
MOTION = ("x", "y", "velocity_x", "velocity_y")
PAPER_COLUMNS = (
    *(f"obs_{body}_{part}" for body in BODIES for part in MOTION),
    "obs_last_obstacle_x",
    "obs_last_obstacle_y",
    "obs_is_visible",
)
