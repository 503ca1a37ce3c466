"""Where the figures and tables go: a PNG or CSV file each, and one page with all of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from clrl_ros.experiments.cells import Job
from clrl_ros.runs.csv_log import csv_text
from clrl_ros.runs.report import charts, markup


def last_test(job: Job) -> dict[str, float]:
    """The frozen policy's figures at the end of a run."""
    result: Any = job.result
    return result['curve'][-1]


def tested(jobs: Sequence[Job], figure: str, unit: str = 'steps') -> list[charts.Curve]:
    """A figure of the frozen policy along each run."""
    curves = [job.result['curve'] for job in jobs if job.result]
    return [([test[unit] for test in tests], [test[figure] for test in tests]) for tests in curves]


class Output:
    """Collects the parts of the page as it writes their files."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parts: list[markup.Html] = []
        self.tables: list[tuple[str, Sequence[str], Sequence[Sequence[object]]]] = []

    def heading(self, text: str) -> None:
        """Start a paper's part of the page."""
        self._parts.append(markup.tag('h2', text))

    def figure(self, name: str, caption: str, figure: Figure) -> None:
        """Add a figure."""
        figure.savefig(self._folder / f'{name}.png', dpi=100, bbox_inches='tight')
        self._parts.append(markup.figure(charts.svg(figure), caption))

    def table(
        self, name: str, title: str, header: Sequence[str], rows: Sequence[Sequence[object]]
    ) -> None:
        """Add a table."""
        (self._folder / f'{name}.csv').write_text(csv_text([header, *rows]), 'utf-8')
        self._parts += [markup.tag('h4', title), markup.table(header, rows)]
        self.tables.append((title, header, rows))

    def write_page(self, note: str) -> Path:
        """Write the page, and return its path."""
        path = self._folder / 'index.html'
        page = markup.page('Both papers, reproduced', markup.tag('p', note), *self._parts)
        path.write_text(page, 'utf-8')
        return path
