"""Views of play. Each divides steps into states, and watches one aspect of the action."""
