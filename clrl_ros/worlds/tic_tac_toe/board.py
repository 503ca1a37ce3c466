"""The rules. A board is nine characters, row by row, each `X`, `O` or `.`; X moves first."""

from functools import cache

EMPTY = '.' * 9
DRAW = 'draw'
_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def to_move(board: str) -> str:
    """`X` or `O`."""
    return 'X' if board.count('.') % 2 else 'O'


@cache
def result(board: str) -> str | None:
    """`X`, `O` or `DRAW` for a finished match."""
    for a, b, c in _LINES:
        if board[a] == board[b] == board[c] != '.':
            return board[a]
    return None if '.' in board else DRAW


@cache
def moves(board: str) -> dict[int, str]:
    """The board that follows each legal move; none once the match is over."""
    free = [] if result(board) else [cell for cell, mark in enumerate(board) if mark == '.']
    return {cell: board[:cell] + to_move(board) + board[cell + 1 :] for cell in free}


@cache
def minimax(board: str) -> int:
    """1 if X wins with best play on both sides, -1 if O does, and 0 for a draw."""
    if ending := result(board):
        return {'X': 1, 'O': -1, DRAW: 0}[ending]
    return (max if to_move(board) == 'X' else min)(map(minimax, moves(board).values()))


def all_boards() -> list[str]:
    """The 5,478 boards that can arise, the empty one first."""
    boards, layer = [], [EMPTY]
    while layer:
        boards += layer
        layer = list(dict.fromkeys(after for board in layer for after in moves(board).values()))
    return boards
