"""The learner plays X, and a step is its move with the opponent's reply."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from clrl_ros.errors import InputError
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Outcome
from clrl_ros.settings import Settings, setting
from clrl_ros.worlds.tic_tac_toe import opponents
from clrl_ros.worlds.tic_tac_toe.board import DRAW, EMPTY, moves, result
from clrl_ros.worlds.world import Policy, World

REWARDS = {'X': 100.0, DRAW: 50.0, 'O': -100.0}
CELLS = [f'r{row}c{column}' for row in '123' for column in '123']
MARKS = {'X': 'X', 'O': 'O', '.': 'empty'}
_FIGURES = ('mean_return', 'mean_steps', 'won', 'drawn', 'lost')
_ENDINGS = {end: np.array([REWARDS[end], 0, *(end == e for e in REWARDS)]) for end in REWARDS}
_ONE_STEP = np.array([0, 1, 0, 0, 0])


@dataclass(frozen=True)
class TicTacToeSettings(Settings):
    """Who plays O, and how a match opens."""

    opponent: str = setting('td', 'Who plays O.', choices=('td', 'random', 'minimax'))
    opponent_seed: int = setting(0, "Seed of the TD opponent's self-play.", 0, 2**31)
    draw_value: float = setting(0.0, 'Worth of a draw to the TD opponent; a win is 1.', 0, 1)
    random_opening: bool = setting(True, 'Allow only one first move, drawn at random.')


@cache
def _sense(board: str) -> Bits:
    return np.array([mark == kind for mark in board for kind in MARKS])


def situation(board: str, allowed: Iterable[int] | None = None) -> tuple[Bits, Bits]:
    """The features of a board, and the mask of its legal moves."""
    legal = np.zeros(len(CELLS), bool)
    legal[list(moves(board) if allowed is None else allowed)] = True
    return _sense(board).copy(), legal


class TicTacToe(World):
    """A win gives 100, a draw 50 and a loss -100. Evaluation is exact: it walks the game tree."""

    settings_type = TicTacToeSettings
    settings: TicTacToeSettings

    def __init__(self, settings: TicTacToeSettings, seed: int) -> None:
        super().__init__(settings, seed)
        features = [f'{cell}={mark}' for cell in CELLS for mark in MARKS.values()]
        self.schema = Schema(features, CELLS)
        self.replies: opponents.Opponent = opponents.random_replies
        if settings.opponent == 'td':
            self.replies = opponents.td_opponent(settings.draw_value, settings.opponent_seed)
        elif settings.opponent == 'minimax':
            self.replies = opponents.minimax_replies
        self.board = EMPTY
        self._best_prospect = self._prospects(moves)

    def reset(self) -> Outcome:
        """Clear the board."""
        self.board = EMPTY
        opening = [int(self.rng.random() * len(CELLS))] if self.settings.random_opening else None
        features, legal = situation(EMPTY, opening)
        return Outcome(features, legal=legal)

    def step(self, action: int) -> Outcome:
        """Mark a free cell with X, and let the opponent reply."""
        if action not in moves(self.board):
            raise InputError(f'{CELLS[action]} is not a legal move on the board {self.board}')
        boards = self._after(self.board, action)
        self.board = boards[int(self.rng.random() * len(boards))]
        features, legal = situation(self.board)
        if ending := result(self.board):
            return Outcome(features, REWARDS[ending], terminated=True)
        return Outcome(features, legal=legal)

    def references(self) -> dict[str, Policy]:
        """Random moves, and the exact best response to this opponent."""
        return {**super().references(), 'best_response': self._best_response}

    def render(self) -> str:
        """Draw the board."""
        return '\n'.join(' '.join(self.board[row : row + 3]) for row in (0, 3, 6))

    def evaluate(self, policy: Policy, episodes: int | None = None) -> dict[str, float]:
        """Expectations over all matches. `regret` is the return lost against `best_return`."""
        if policy == self._random:
            prospect = self._prospects(moves, at_random=True)
        else:
            prospect = self._prospects(lambda board: [policy(*situation(board))])
        figures = dict(zip(_FIGURES, self._from_the_start(prospect).tolist()))
        best = float(self._from_the_start(self._best_prospect)[0])
        return {**figures, 'best_return': best, 'regret': max(0.0, best - figures['mean_return'])}

    def _after(self, board: str, cell: int) -> list[str]:
        marked = moves(board)[cell]
        return [marked] if result(marked) else list(self.replies(marked))

    def _move_prospect(self, prospect: Callable[[str], Floats], board: str, cell: int) -> Floats:
        boards = self._after(board, cell)
        return _ONE_STEP + sum(map(prospect, boards)) / len(boards)

    def _prospects(
        self, candidates: Callable[[str], Iterable[int]], at_random: bool = False
    ) -> Callable[[str], Floats]:
        """The expected `_FIGURES` from each board, for a player of its best candidate move."""

        @cache
        def prospect(board: str) -> Floats:
            if ending := result(board):
                return _ENDINGS[ending]
            options = [self._move_prospect(prospect, board, cell) for cell in candidates(board)]
            return np.mean(options, 0) if at_random else max(options, key=_preference)

        return prospect

    def _from_the_start(self, prospect: Callable[[str], Floats]) -> Floats:
        if self.settings.random_opening:
            return np.mean([self._move_prospect(prospect, EMPTY, cell) for cell in moves(EMPTY)], 0)
        return prospect(EMPTY)

    def _best_response(self, features: Bits, legal: Bits | None) -> int:
        board = ''.join(list(MARKS)[kind] for kind in features.reshape(9, 3).argmax(1))
        cells = [cell for cell in moves(board) if legal is None or legal[cell]]
        best = self._best_prospect
        return max(cells, key=lambda cell: _preference(self._move_prospect(best, board, cell)))


def _preference(prospect: Floats) -> tuple[float, float]:
    """The highest return first, and then the shortest match."""
    return prospect[0], -prospect[1]
