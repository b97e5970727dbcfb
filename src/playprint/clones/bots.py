"""The clones that a command is asked for: a player's, a blend's or a lobby's, each at a skill."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from playprint.clones.blends import Blend, name_of_blend, normalised, parse_blend
from playprint.clones.collection import Clones, require_skill
from playprint.support.errors import listing, require_choice


class Bot(NamedTuple):
    """`name` and `who` are None for the population."""

    name: str | None
    who: str | dict[str, float] | None
    skill: float


def bot_named(clones: Clones, player: str | Blend, skill: float, other_choices: Sequence[str] = ()) -> Bot:
    """Take a player's name, or a blend as a mapping or as text."""
    if isinstance(player, Mapping):
        blend = player
    elif player in clones.players or (parsed := parse_blend(str(player))) is None:
        require_choice("player", player, (*clones.players, *other_choices))
        return Bot(player, player, skill)
    else:
        blend = parsed
    shares = normalised(blend, clones.players)
    return Bot(name_of_blend(shares), shares, skill)


def lobby_of(clones: Clones, count: int, skill: float, seed: int) -> list[Bot]:
    return [
        Bot(f"bot {number}", blend, skill) for number, blend in enumerate(clones.lobby(count, seed=seed), 1)
    ]


def notes_on_skill(clones: Clones, bots: Sequence[Bot], needs_dial: bool = False) -> list[str]:
    """Refuse a skill that a clone has no dial for, and say which clones cannot reach theirs."""
    short = []
    for bot in bots:
        require_skill(bot.skill)
        if (dial := clones.dial_of(bot.who)) is None:
            if needs_dial or bot.skill != 1:
                raise clones.lacking_dial(bot.who)
        elif abs((reached := min(max(bot.skill, dial.reach[0]), dial.reach[1])) - bot.skill) >= 0.01:
            short.append(f"{bot.name} at {reached:.2f}")
    return (
        [f"Some clones cannot reach that skill, and stay as near as they can: {listing(short)}."]
        if short
        else []
    )
