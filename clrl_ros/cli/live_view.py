"""What a live run shows: a picture in a terminal, and plain lines elsewhere."""

import time
from collections.abc import Callable, Mapping

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.logged_step import LoggedStep
from clrl_ros.runs.scoreboard import Scoreboard

_CURVE_WIDTH, _CURVE_HEIGHT = 40, 8
_BLOCKS = ' ▁▂▃▄▅▆▇█'
_GROUPS, _CONTEXTS, _BAR_WIDTH = 6, 3, 12


class TextCurve:
    """Mean reward a step over a whole run, in bins that widen as the run grows."""

    def __init__(self, steps: int) -> None:
        self._bin = max(1, -(-steps // _CURVE_WIDTH))
        self._sums: list[float] = []
        self._sum, self._count = 0.0, 0

    def add(self, reward: float) -> None:
        """Take a step's reward."""
        self._sum, self._count = self._sum + reward, self._count + 1
        if self._count < self._bin:
            return
        if len(self._sums) == _CURVE_WIDTH:
            self._sums = [a + b for a, b in zip(self._sums[::2], self._sums[1::2])]
            self._bin *= 2
        else:
            self._sums.append(self._sum)
            self._sum, self._count = 0.0, 0

    def __str__(self) -> str:
        means = [total / self._bin for total in self._sums]
        low, high = min(means, default=0.0), max(means, default=0.0)
        eighths = [
            1 + round((m - low) / (high - low or 1) * (8 * _CURVE_HEIGHT - 1)) for m in means
        ]
        labels = {0: f'{low:.2g}', _CURVE_HEIGHT - 1: f'{high:.2g}'}
        return '\n'.join(
            f'{labels.get(row, ""):>7} '
            + ''.join(_BLOCKS[min(max(n - 8 * row, 0), 8)] for n in eighths).ljust(_CURVE_WIDTH)
            for row in reversed(range(_CURVE_HEIGHT))
        )


class LiveView:
    """Call `update` every `period`. Another thread draws, so a slow terminal delays no node.

    `progress` gives how much is done, of how much, and the unit; by default, of `steps`.
    """

    def __init__(
        self,
        title: str,
        steps: int,
        render_world: Callable[[], str],
        status: Callable[[], str] = str,
        progress: Callable[[], tuple[int, int, str]] | None = None,
        stderr: bool = False,
    ) -> None:
        self._status, self._steps = status, 0
        self._title, self._render_world = title, render_world
        self._progress = progress or (lambda: (self._steps, steps, 'step'))
        self._console = Console(stderr=stderr)
        self.is_live = self._console.is_terminal and not self._console.is_dumb_terminal
        self.period = 0.15 if self.is_live else 2.0
        self._curve, self._started = TextCurve(steps), time.monotonic()
        self._picture: RenderableType = ''
        self._live = Live(
            console=self._console,
            refresh_per_second=1 / self.period,
            get_renderable=lambda: self._picture,
        )

    def __enter__(self) -> None:
        if self.is_live:
            self._live.start()

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def add(self, step: LoggedStep) -> None:
        """Count a step. What a teacher earns stays out of the curve."""
        self._steps += 1
        if not step.transition.is_taught:
            self._curve.add(step.transition.reward)

    def update(self, learner: Learner | None, scoreboard: Scoreboard) -> None:
        """Show the present state."""
        done, total, unit = self._progress()
        extent = f'{unit} {done:,}' + f' of {total:,}' * bool(total)
        lines = [f'{extent}, {time.monotonic() - self._started:.0f} s', *scoreboard.lines()]
        if not self.is_live:
            print('; '.join(lines), file=self._console.file, flush=True)
            return
        top = Table.grid(padding=(0, 1))
        curve = Panel.fit(Text(str(self._curve), no_wrap=True), title='reward a step')
        world = self._render_world()
        top.add_row(*([Panel.fit(Text(world))] if world else []), curve)
        self._picture = Group(
            Text(self._title, 'bold'),
            top,
            *([Text(status)] if (status := self._status()) else []),
            ProgressBar(total or None, done),
            Text('\n'.join(['', *lines, ''])),
            _relevance_bars(learner.relevance_table() if learner else {}),
        )


def _relevance_bars(degrees: Mapping[str, Mapping[str, float]]) -> Table:
    contexts = sorted(degrees)[:_CONTEXTS]
    groups = list(degrees[contexts[0]]) if contexts else []
    shown = sorted(groups, key=lambda g: -max(degrees[c][g] for c in contexts))[:_GROUPS]
    bars = Table('relevance', box=None, pad_edge=False)
    for context in contexts:
        bars.add_column(Text(context))
    for group in sorted(shown, key=groups.index):
        bars.add_row(Text(group), *(_bar(degrees[context][group]) for context in contexts))
    return bars


def _bar(degree: float) -> Text:
    full = round(degree * _BAR_WIDTH)
    return Text.assemble(
        ('█' * full, 'green'), ('·' * (_BAR_WIDTH - full), 'dim'), f' {degree:.2f}'
    )
