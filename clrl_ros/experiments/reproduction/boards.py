"""Partial views drawn on tic-tac-toe boards."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from clrl_ros.learning.papers.cl.learner import CL
from clrl_ros.protocol.names import value_of, variable_of
from clrl_ros.worlds.tic_tac_toe.board import EMPTY, result
from clrl_ros.worlds.tic_tac_toe.world import CELLS, TicTacToe

_VIEWS = 3
_OPENINGS = (0, 1)  # A corner and an edge.
_MOST_BOARDS = 5
_ENDINGS = {'X': 'X wins', 'O': 'O wins', 'draw': 'draw'}


def order_two_views(learner: CL) -> Figure:
    """Figure 4."""
    views, figure = learner.contexts[b''], Figure((9, 3))
    found = []
    for slot in np.argsort(-views.wins, kind='stable').tolist():
        names = [learner.schema.features[bit] for bit in views.members(slot)]
        marks = {variable_of(name): str(value_of(name)) for name in names}
        if len(marks) == 2 and 'empty' not in marks.values():
            found.append((slot, marks))
    for axes, (slot, marks) in zip(_boards(figure, 1, _VIEWS)[0], found):
        _draw(axes, ''.join(marks.get(cell, '.') for cell in CELLS), list(marks))
        for move in np.flatnonzero(views.tries[slot]).tolist():
            q, e, i = (table[slot, move] for table in (views.q, views.e, views.i))
            _write(axes, move, f'q {q:.0f}\ne {e:.0f}\ni {i:.0f}', size=9)
    return figure


def matches(learner: CL, world: TicTacToe) -> Figure:
    """Figure 5."""
    figure = Figure((9, 4))
    for row, opening in zip(_boards(figure, len(_OPENINGS), _MOST_BOARDS), _OPENINGS):
        world.board, move = EMPTY, opening
        shaded: list[str] = []
        for axes in row:
            _draw(axes, world.board, shaded)
            _write(axes, move, 'X', size=18, color='#d55e00')
            outcome = world.step(move)
            if outcome.ended:
                axes.set_title(_ENDINGS[str(result(world.board))], size=9)
                break
            explanation = learner.explain(outcome.features, outcome.legal)
            move = CELLS.index(explanation.action)
            shaded = [variable_of(name) for name in explanation.views[0].conditions]
    return figure


def _boards(figure: Figure, rows: int, columns: int) -> list[list[Axes]]:
    grid = figure.subplots(rows, columns, squeeze=False)
    for axes in grid.flat:
        axes.set(xlim=(-0.02, 3.02), ylim=(3.02, -0.02), aspect='equal')
        axes.set_axis_off()
    return grid.tolist()


def _draw(axes: Axes, board: str, shaded: Sequence[str]) -> None:
    for cell, mark in enumerate(board):
        colour = '#cccccc' if CELLS[cell] in shaded else 'white'
        axes.add_patch(Rectangle((cell % 3, cell // 3), 1, 1, facecolor=colour, edgecolor='black'))
        _write(axes, cell, mark.strip('.'), size=18)


def _write(axes: Axes, cell: int, text: str, size: int, color: str = 'black') -> None:
    axes.text(cell % 3 + 0.5, cell // 3 + 0.5, text, ha='center', va='center', size=size, c=color)
