"""Fixed players of O. Each maps a board to the boards, equally likely, that it may reply with."""

import random
from collections.abc import Callable, Sequence
from functools import cache

from clrl_ros.worlds.tic_tac_toe.board import DRAW, all_boards, minimax, moves, result, to_move

Opponent = Callable[[str], Sequence[str]]

_MATCHES = 100_000
_LEARNING_RATE = 0.05
_EXPLORATION = 1 / 9  # One exploratory move in a full match.


def random_replies(board: str) -> list[str]:
    """Every legal move."""
    return list(moves(board).values())


def minimax_replies(board: str) -> list[str]:
    """Every move that is best against a perfect player."""
    return [after for after in moves(board).values() if minimax(after) == minimax(board)]


@cache
def td_opponent(draw_value: float, seed: int) -> Opponent:
    """The paper's opponent: greedy on state values that it learned by playing against itself."""
    values = _self_play(draw_value, seed)
    return lambda board: [max(moves(board).values(), key=values.__getitem__)]


def _self_play(draw_value: float, seed: int) -> dict[str, float]:
    """Learn each board's value to the player who has just moved, by temporal differences."""
    chance = random.Random(seed).random
    boards = all_boards()
    number = {board: index for index, board in enumerate(boards)}
    following = [[number[after] for after in moves(board).values()] for board in boards]
    # The jitter breaks ties between boards that have never been tried.
    values = [
        {None: 0.5, DRAW: draw_value, to_move(board): 0.0}.get(result(board), 1.0) + 1e-9 * chance()
        for board in boards
    ]
    to_the_other = [draw_value if result(board) == DRAW else 0.0 for board in boards]
    value_of = values.__getitem__
    for _ in range(_MATCHES):
        own = now = 0  # The boards after the mover's last move, and after the other player's.
        while choices := following[now]:
            if chance() < _EXPLORATION:
                after = choices[int(chance() * len(choices))]
            else:
                after = max(choices, key=value_of)
                values[own] += _LEARNING_RATE * (values[after] - values[own])
            own, now = now, after
        values[own] += _LEARNING_RATE * (to_the_other[now] - values[own])
    return dict(zip(boards, values))
