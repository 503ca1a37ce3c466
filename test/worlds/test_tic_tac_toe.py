import numpy as np
import pytest

from clrl_ros.errors import InputError
from clrl_ros.experiments.tasks import make_world
from clrl_ros.worlds.tic_tac_toe.board import EMPTY, all_boards, minimax
from clrl_ros.worlds.tic_tac_toe.opponents import minimax_replies


def figures(player, **settings):
    world = make_world('tic_tac_toe', **settings)
    return world.evaluate(world.references()[player])


def first_free(features, legal):
    return int(legal.argmax())


def test_the_game_has_its_known_size_and_is_a_draw():
    assert (len(all_boards()), minimax(EMPTY)) == (5478, 0)


def test_random_play_gives_the_known_odds():
    found = figures('random', opponent='random')
    assert (found['won'], found['drawn']) == pytest.approx((737 / 1260, 160 / 1260))


def test_the_best_response_to_random_play_wins_the_known_share():
    found = figures('best_response', opponent='random', random_opening=False)
    assert found['won'] == pytest.approx(191 / 192)


def test_minimax_answers_a_corner_with_the_centre_and_cannot_be_beaten():
    assert minimax_replies('X........') == ['X...O....']
    assert figures('best_response', opponent='minimax')['drawn'] == 1


def test_the_default_opponent_beats_random_play_but_can_be_beaten_from_every_opening():
    assert figures('random')['lost'] > 0.7
    assert figures('best_response')['won'] == 1


def test_exact_evaluation_agrees_with_playing():
    world = make_world('tic_tac_toe', opponent='random')
    steps, total = np.mean([world.play(first_free)[:2] for _ in range(4000)], axis=0)
    exact = world.evaluate(first_free)
    assert steps == pytest.approx(exact['mean_steps'], abs=0.05)
    assert total == pytest.approx(exact['mean_return'], abs=5)
    assert exact['regret'] == exact['best_return'] - exact['mean_return']


def test_a_random_opening_allows_one_move_and_each_in_time():
    world = make_world('tic_tac_toe', opponent='random')
    openings = np.array([world.reset().legal for _ in range(200)])
    assert (openings.sum(1) == 1).all()
    assert openings.any(0).all()


def test_a_taken_cell_is_refused():
    world = make_world('tic_tac_toe', opponent='minimax', random_opening=False)
    world.reset()
    assert {'r1c1=X', 'r2c2=O', 'r3c3=empty'} < set(world.schema.active(world.step(0).features))
    with pytest.raises(InputError, match='r2c2 is not a legal move'):
        world.step(4)
