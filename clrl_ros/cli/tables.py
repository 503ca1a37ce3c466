"""Tables for the terminal. Users' names go in as `Text`, so that they are never read as markup."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from rich.console import Console, RenderableType
from rich.status import Status
from rich.table import Table
from rich.text import Text

_GROUPS = 12
_CONTEXTS = 6
_PIPED_WIDTH = 1_000


def show(*parts: RenderableType) -> None:
    """Print tables and plain text. Nothing is wrapped or cut unless a terminal needs it."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, str))


def working(text: str) -> Status:
    """Show a spinner on standard error while a block runs, if that is a terminal."""
    return Console(stderr=True).status(Text(text))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], names: int = 1) -> Table:
    """A table whose first `names` columns are text, and the rest figures."""
    made = Table(box=None, pad_edge=False, header_style='bold')
    for index, title in enumerate(header):
        made.add_column(Text(title), justify='left' if index < names else 'right', overflow='fold')
    for row in rows:
        made.add_row(*(Text(str(cell)) for cell in row))
    return made


def relevance_table(
    degrees: Mapping[str, Mapping[str, float]],
    whole: bool = False,
    intervals: Mapping[str, Mapping[str, tuple[float, float]]] | None = None,
) -> Table:
    """Groups down and contexts across; unless `whole`, the least relevant groups share a row."""
    contexts = sorted(degrees)[: None if whole else _CONTEXTS]
    groups = list(degrees[contexts[0]]) if contexts else []
    rows = {group: [degrees[context][group] for context in contexts] for group in groups}
    if not whole and len(groups) > _GROUPS:
        ranked = sorted(groups, key=lambda group: -max(rows[group]))
        shown = {group for group in ranked[: _GROUPS - 1] if max(rows[group]) >= 0.005}
        rest = [rows.pop(group) for group in groups if group not in shown]
        rows[f'{len(rest):,} others, at most'] = [max(column) for column in zip(*rest)]
    left_out = f' ({len(contexts)} of {len(degrees)} contexts)' * (len(contexts) < len(degrees))

    def cell(group: str, context: str, degree: float) -> str:
        low, high = (intervals or {}).get(context, {}).get(group, (0, 0))
        return f'{degree:.2f}' + f' ({low:.2f} to {high:.2f})' * (high - low >= 0.005)

    cells = ([name, *map(partial(cell, name), contexts, row)] for name, row in rows.items())
    return table([f'relevance{left_out}', *contexts], cells)
