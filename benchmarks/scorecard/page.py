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


def tables(entries: Entries) -> dict[str, str]:
    """The steps, the crashes and the CPU seconds."""
    with_crashes = {key: runs for key, runs in entries.items() if ROWS[key[0]].is_crash}
    return {
        'steps': _table(entries, _steps),
        'crashes': _table(with_crashes, _median_of('crashes')),
        'cpu': _table(entries, _median_of('cpu')),
    }


def write_docs(entries: Entries, root: Path) -> None:
    """Put the tables in the README and in the page of benchmarks."""
    found = {**tables(entries), 'goals': _goals(), 'headline': _headline(entries)}
    for page in (root / 'README.md', root / 'docs' / 'benchmarks.md'):
        fill(page, found)


def fill(page: Path, found: dict[str, str]) -> None:
    """Replace what stands between `<!-- scorecard:NAME -->` and `<!-- /scorecard -->`."""
    marked = r'(?s)(<!-- scorecard:(\w+) -->\n).*?(<!-- /scorecard -->)'
    text = re.sub(marked, lambda m: f'{m[1]}\n{found[m[2]]}\n\n{m[3]}', page.read_text('utf-8'))
    page.write_text(text, 'utf-8')


def _runs(entries: Entries, row: str, learner: str) -> list[dict]:
    if learner in GENERAL_PEERS:
        row = ROWS[row].same_for_peers or row
    return entries.get((row, learner), [])


def _table(entries: Entries, entry: Callable[[list[dict]], str]) -> str:
    present = {learner for _, learner in entries}
    columns = {title: own for title, own in _COLUMNS.items() if present.intersection(own)}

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
