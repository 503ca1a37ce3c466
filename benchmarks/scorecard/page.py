"""The results as Markdown tables, and their places in the docs."""

import math
import re
import statistics
from collections.abc import Callable
from pathlib import Path

from benchmarks.scorecard.rows import ROWS

Entries = dict[tuple[str, str], list[dict]]
"""The results of the seeds, by row and learner."""

GENERAL_PEERS = {'dqn': 'DQN', 'ppo': 'PPO'}
SPECIALISTS = {
    'r_max': 'R-max',
    'policy_search': 'model',
    'pair_model': 'pairs',
    'xcsf': 'XCSF',
}
_COLUMNS = {
    '`fitted_cl`': ['fitted_cl'],
    **{title: [peer] for peer, title in GENERAL_PEERS.items()},
    'Made for the task': list(SPECIALISTS),
    '`cl`': ['cl'],
    '`biased_q`': ['biased_q'],
}
_HEADLINE_ROWS = (
    'rover', 'go2', 'hexapod', 'chase', 'chase_opaque', 'chase_late', 'taxi', 'cart_pole',
    'mountain_car', 'lunar_lander',
)  # fmt: skip


def tables(entries: Entries, all_columns: bool = False) -> dict[str, str]:
    """The steps, the crashes and the CPU seconds. By default, empty columns are left out."""
    present = {learner for _, learner in entries}
    columns = {title: own for title, own in _COLUMNS.items() if all_columns or present & set(own)}
    with_crashes = {key: runs for key, runs in entries.items() if ROWS[key[0]].is_crash}
    return {
        'steps': _table(entries, columns, _steps),
        'crashes': _table(with_crashes, columns, _median_of('crashes')),
        'cpu': _table(entries, columns, _median_of('cpu')),
    }


def write_docs(entries: Entries, root: Path) -> None:
    """Put the tables in the README and in the page of benchmarks. Rows not given stay."""
    found = {**tables(entries, all_columns=True), 'goals': _goals(), 'headline': _headline(entries)}
    for page in (root / 'README.md', root / 'docs' / 'benchmarks.md'):
        fill(page, found, whole=all((row, 'fitted_cl') in entries for row in ROWS))


def fill(page: Path, found: dict[str, str], whole: bool = True) -> None:
    """Replace what stands between `<!-- scorecard:NAME -->` and `<!-- /scorecard -->`.

    Unless the tables are `whole`, each of their lines replaces the one with the same first cell.
    """

    def filled(match: re.Match) -> str:
        table = found[match[2]]
        if not whole:
            new = {line.split('|')[1]: line for line in table.splitlines()[2:]}
            old = match[3].strip().splitlines()
            table = '\n'.join(new.get(line.split('|')[1], line) for line in old)
        return f'{match[1]}\n{table}\n\n{match[4]}'

    marked = r'(?s)(<!-- scorecard:(\w+) -->\n)(.*?)(<!-- /scorecard -->)'
    page.write_text(re.sub(marked, filled, page.read_text('utf-8')), 'utf-8')


def _runs(entries: Entries, row: str, learner: str) -> list[dict]:
    if learner in GENERAL_PEERS:
        row = ROWS[row].same_for_peers or row
    return entries.get((row, learner), [])


def _table(entries: Entries, columns: dict, entry: Callable[[list[dict]], str]) -> str:
    def cell(row: str, learners: list[str]) -> str:
        for learner in learners:
            if runs := _runs(entries, row, learner):
                return f'{SPECIALISTS.get(learner, "")} {entry(runs)}'.strip()
        return ''

    rows = [row for row in ROWS if any(row == name for name, _ in entries)]
    lines = [[ROWS[row].title, *(cell(row, own) for own in columns.values())] for row in rows]
    return markdown(['Task', *columns], lines)


def _headline(entries: Entries) -> str:
    def best(row: str, peers: dict[str, str]) -> str:
        ran = [peer for peer in peers if _runs(entries, row, peer)]
        if not ran:
            return ''
        peer = min(ran, key=lambda peer: _median_steps(_runs(entries, row, peer)))
        return f'{_shown(_median_steps(_runs(entries, row, peer)), row)} ({peers[peer]})'

    lines = [
        [
            ROWS[row].title,
            _shown(_median_steps(entries[row, 'fitted_cl']), row),
            best(row, GENERAL_PEERS),
            best(row, SPECIALISTS),
        ]
        for row in _HEADLINE_ROWS
        if (row, 'fitted_cl') in entries
    ]
    return markdown(['Task', '`fitted_cl`', 'Best general peer', 'Made for the task'], lines)


def _goals() -> str:
    lines = []
    for name, row in ROWS.items():
        goal = row.goal
        bound = f'≥ {goal.at_least:g}' if goal.at_most == math.inf else f'≤ {goal.at_most:g}'
        lines.append(
            [
                row.title,
                f'`{name}`',
                f'`{goal.figure}` {bound}',
                f'{row.episodes:,}',
                f'{row.cap:,}',
            ]
        )
    return markdown(['Task', 'Row', 'Goal', 'Episodes a check', 'Cap'], lines)


def _settled_at(runs: list[dict]) -> list[float]:
    return [run['steps'] if run['settled'] else math.inf for run in runs]


def _median_steps(runs: list[dict]) -> float:
    return statistics.median(_settled_at(runs))


def _shown(steps: float, row: str) -> str:
    return _rounded(steps) if steps < math.inf else f'not by {ROWS[row].cap:,}'


def _steps(runs: list[dict]) -> str:
    median, worst = _median_steps(runs), max(_settled_at(runs))
    share = f'{sum(run["settled"] for run in runs)}/{len(runs)}'
    if median == math.inf:
        return f'no ({share})'
    return f'**{_rounded(median)}** ({_rounded(worst) if worst < math.inf else share})'


def _median_of(figure: str) -> Callable[[list[dict]], str]:
    def entry(runs: list[dict]) -> str:
        median = statistics.median(run[figure] for run in runs)
        return '>' * (_median_steps(runs) == math.inf) + _rounded(median)

    return entry


def _rounded(value: float) -> str:
    return f'{float(f"{value:.3g}"):,.7g}' if value >= 100 else f'{float(f"{value:.2g}"):g}'


def markdown(header: list[str], lines: list[list[str]]) -> str:
    rule = ['---'] + ['---:'] * (len(header) - 1)
    return '\n'.join(f'| {" | ".join(line)} |' for line in [header, rule, *lines])
