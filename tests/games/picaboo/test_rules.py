"""One scripted scene for each rule. The strip along the bottom of the room is dark and free of obstacles."""

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import playprint
from playprint.games.picaboo import observations, rules
from playprint.games.picaboo.rooms import ROOMS
from playprint.games.picaboo.rules import DAZZLED, PHOTOS, VISIBLE, X, Y

KEYS = {">": (0, 1), "<": (0, 2), "^": (1, 1), "v": (1, 2), "F": (2, 1), "T": (3, 1)}


def scene(*places, seconds=120):
    """The first seats stand at these places, facing right. The others stay out of the way, along the top."""
    state = rules.start([0], seconds)
    state[0, :, [X, Y]] = np.transpose([*places, (1300, 870), (1400, 870), (1500, 870)][:4])
    state[0, :, rules.FACING_X] = 1
    return state


def after(state, *keys, ticks=1):
    actions = np.zeros((1, 4, 4), dtype=int)
    for seat, held in enumerate(keys):
        for branch, value in map(KEYS.get, held):
            actions[0, seat, branch] = value
    for _ in range(ticks):
        state = rules.step(state, actions)
    return state


def place(state, seat=0):
    return tuple(state[0, seat, [X, Y]].tolist())


@pytest.mark.parametrize(
    ("keys", "moved"),
    [
        (">", (14, 0)),
        ("<", (-14, 0)),
        ("^", (0, 14)),
        ("v", (0, -14)),
        (">^", (10, 10)),
        ("<^", (-10, 10)),
        (">v", (10, -10)),
        ("<v", (-10, -10)),
    ],
)
def test_eight_directions_at_one_speed_with_no_acceleration(keys, moved):
    state = after(scene((100, 100)), keys)
    assert place(state) == place(after(state, "")) == (100 + moved[0], 100 + moved[1])


def test_walls_and_obstacles_stop_a_player():
    assert place(after(scene((100, 60)), "<", ticks=20)) == (24, 60)
    stopped = after(scene((200, 250)), ">", ticks=20)
    assert place(stopped) == (330 - 24, 250)
    assert observations.observe(stopped, "paper")[0, 0, 16:18].tolist() == [306, 250]


def test_walking_into_someone_pushes_them_unless_they_walk_back():
    touching = scene((100, 40), (150, 40))
    pushed, resisted = after(touching, ">", ticks=5), after(touching, ">", "<", ticks=5)
    assert (place(pushed), place(pushed, 1)) == ((170, 40), (220, 40))
    assert (place(resisted), place(resisted, 1)) == ((100, 40), (150, 40))
    assert place(after(scene((74, 40), (24, 40)), "<", ticks=5)) == (74, 40)


def test_a_player_shows_only_in_lamplight_or_when_flashing_or_taunting():
    def shown(at, keys, later=0):
        return after(after(scene(at), keys), ticks=later)[0, 0, VISIBLE]

    assert (shown((100, 40), ""), shown((170, 400), "")) == (0, 1)
    assert (shown((100, 40), "F", 5), shown((100, 40), "F", 6)) == (1, 0)
    assert (shown((100, 40), "T", 13), shown((100, 40), "T", 14)) == (1, 0)


@pytest.mark.parametrize(
    ("target", "is_caught"),
    [((350, 40), True), ((351, 40), False), ((200, 97), True), ((200, 98), False), ((40, 40), False)],
)
def test_the_cone_is_250_long_and_60_degrees_wide(target, is_caught):
    assert after(scene((100, 40), target), "F")[0, 0, PHOTOS] == 0b10 * is_caught


def test_obstacles_stop_light():
    assert not after(scene((290, 250), (440, 250)), "F")[0, 0, PHOTOS]
    assert rules.lit_by_lamps(np.array([(410, 690), (440, 630)])).tolist() == [True, False]


def test_the_flash_points_the_way_last_moved():
    assert after(after(after(scene((300, 40), (100, 40)), "<"), ticks=9), "F")[0, 0, PHOTOS] == 0b10


def test_only_the_first_instant_counts_and_the_flash_takes_three_seconds():
    state = after(scene((100, 40), (360, 40)), "F")
    assert not after(after(state, "F", "<", ticks=5), "F", ticks=54)[0, 0, PHOTOS]
    assert after(after(state, "F", "<", ticks=5), "F", ticks=55)[0, 0, PHOTOS]


def test_the_photographed_can_only_move_for_two_seconds():
    caught = after(scene((100, 40), (200, 40)), "F")
    trying = after(caught, "", ">FT", ticks=40)
    assert place(trying, 1) == (760, 40)
    assert not trying[0, 1, [rules.COOLDOWN, rules.TAUNTING]].any()
    assert after(trying, "", "FT")[0, 1, [rules.COOLDOWN, rules.TAUNTING]].all()


def test_two_who_flash_at_once_both_get_their_photo():
    assert after(scene((100, 40), (300, 40)), "F", "<F")[0, :2, PHOTOS].tolist() == [0b10, 0b01]


def test_repeats_do_not_count_and_three_different_photos_win():
    repeated = after(scene((100, 40), (200, 40)), "F", ticks=200)
    assert (rules.photo_counts(repeated)[0, 0], repeated[0, 1, DAZZLED] > 0, rules.is_over(repeated)[0]) == (
        1,
        True,
        False,
    )
    won = after(scene((100, 40), (160, 40), (220, 40), (280, 40)), "F")
    assert rules.winners(won).tolist() == [[True, False, False, False]]
    assert np.array_equal(after(won, ">", ">"), won)


def test_when_time_runs_out_the_most_photos_win():
    tied = after(after(scene((100, 40), (300, 40), seconds=1), "F", "<F"), ticks=18)
    assert not rules.winners(tied).any()
    assert rules.winners(after(tied)).tolist() == [[True, True, False, False]]
    assert not rules.winners(after(scene((100, 40), seconds=1), ticks=20)).any()


def test_fair_observations_do_not_see_through_the_dark():
    seen = after(scene((100, 40), (100, 870)), "", "T")
    hidden = after(after(seen, ticks=14), "", ">", ticks=3)
    stayed = after(seen, ticks=17)

    for kind, differs in ("fair", False), ("pixels", False), ("paper", True):
        first, second = (observations.observe(state, kind)[0, 0] for state in (hidden, stayed))
        assert (first != second).any() == differs


@pytest.mark.parametrize("room", ROOMS.values(), ids=ROOMS)
def test_random_play_keeps_everyone_apart_and_no_seat_has_an_edge(room):
    random, order = np.random.default_rng(0), [2, 0, 3, 1]
    state = rules.start(list(range(24)) * 8, room=room)
    swapped, obstacles = state[:, order], room.obstacles
    for _ in range(120):
        actions = random.integers([3, 3, 2, 2], size=(len(state), 4, 4))
        for _ in range(10):
            state, swapped = rules.step(state, actions, room), rules.step(swapped, actions[:, order], room)
        places = state[..., None, [X, Y]]
        assert ((places >= room.floor[:2] + 24) & (places <= room.floor[2:] - 24)).all()
        assert (np.linalg.norm(places - places.swapaxes(1, 2), axis=-1) + 99 * np.eye(4) >= 48).all()
        assert not ((places > obstacles[:, :2] - 24) & (places < obstacles[:, 2:] + 24)).all(-1).any()
    assert np.array_equal(np.delete(state[:, order], PHOTOS, 2), np.delete(swapped, PHOTOS, 2))


@pytest.mark.parametrize("observe", observations.KINDS)
def test_pettingzoos_own_checks(observe):
    parallel_api_test(playprint.PicabooEnv(observe=observe), num_cycles=100 if observe == "pixels" else 2500)
    parallel_seed_test(lambda: playprint.PicabooEnv(observe=observe), num_cycles=100)
    environment = playprint.PicabooEnv(observe=observe)
    assert environment.reset(seed=1)[0]["red"] in environment.observation_space("red")


def test_many_matches_step_at_once_and_start_again():
    matches, idle = playprint.PicabooMatches(3), np.zeros((3, 4, 4), dtype=int)
    late = [matches.step(idle)[3].all() for _ in range(2402)]
    assert np.flatnonzero(late).tolist() == [2399]
    with pytest.raises(playprint.PlayprintError, match="whole numbers"):
        matches.step(idle + 2)
