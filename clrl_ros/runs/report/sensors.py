"""Which sensors mattered, over the runs of one learner on one task."""

from collections.abc import Sequence

import numpy as np

from clrl_ros.protocol.transition import Floats
from clrl_ros.runs.report import charts
from clrl_ros.runs.report.markup import Html, figure, table, tag
from clrl_ros.runs.report.record import Record

_THRESHOLD = 0.1
_TABLE_GROUPS = 20
_TABLE_CONTEXTS = 12
_CHART_GROUPS = 6
_CHART_CONTEXTS = 6


def sensor_sections(records: Sequence[Record]) -> list[Html]:
    """Relevance by context and over time, and the groups that never mattered."""
    groups = records[0].description['groups']
    histories = _histories(records)
    contexts = list(histories)
    if not contexts or not groups:
        return [tag('p', 'No relevance has been recorded.', class_='note')]
    latest = np.array([np.mean([run[-1, 1:] for run in runs], 0) for runs in histories.values()])
    ranked = np.argsort(-latest.max(0), kind='stable').tolist()
    rows = (
        [groups[group], *map(_bar, latest[:_TABLE_CONTEXTS, group])]
        for group in sorted(ranked[:_TABLE_GROUPS])
    )
    extent = (
        f'The latest degrees, averaged over runs, of {min(len(groups), _TABLE_GROUPS)} of '
        f'{len(groups):,} groups in {min(len(contexts), _TABLE_CONTEXTS)} of {len(contexts):,} '
        'contexts.'
    )
    rule = (
        f'A mean degree below {_threshold(records):g} in every context, over the second half of '
        'every run.'
    )
    return [
        tag('h4', 'Relevance by context'),
        table(['Group', *contexts[:_TABLE_CONTEXTS]], rows),
        tag('p', extent, class_='note'),
        *_over_time(histories, {groups[group]: group for group in sorted(ranked[:_CHART_GROUPS])}),
        tag('h4', 'Sensors that never mattered'),
        tag('p', ', '.join(idle_groups(records)) or 'None.', class_='idle'),
        tag('p', rule, class_='note'),
    ]


def idle_groups(records: Sequence[Record]) -> list[str]:
    """The groups that never mattered. Early degrees are mostly noise, so they do not count."""
    runs = [run for context in _histories(records).values() for run in context]
    if not runs:
        return []
    highest = np.max([run[run[:, 0] >= run[-1, 0] / 2, 1:].mean(0) for run in runs], 0)
    groups = records[0].description['groups']
    return [group for group, degree in zip(groups, highest) if degree < _threshold(records)]


def _threshold(records: Sequence[Record]) -> float:
    return float(records[0].description['settings'].get('omega', _THRESHOLD))


def _histories(records: Sequence[Record]) -> dict[str, list[Floats]]:
    contexts = sorted({context for record in records for context in record.relevance})
    return {
        context: [record.relevance[context] for record in records if context in record.relevance]
        for context in contexts
    }


def _bar(degree: float) -> Html:
    return tag('span', f'{degree:.2f}', class_='degree', style=f'--share: {degree:.0%}')


def _over_time(histories: dict[str, list[Floats]], groups: dict[str, int]) -> list[Html]:
    """A panel for each context in which some degree has changed."""
    columns = [1 + index for index in groups.values()]
    moving = {c: runs for c, runs in histories.items() if np.ptp(np.vstack(runs), 0)[columns].any()}
    if not moving:
        return []
    with charts.panels(min(len(moving), _CHART_CONTEXTS)) as (chart, panels):
        for axes, (context, runs) in zip(panels, moving.items()):
            series = {name: [(r[:, 0], r[:, 1 + i]) for r in runs] for name, i in groups.items()}
            charts.bands(axes, series)
            axes.set(title=context[:40], xlabel='steps', ylabel='degree', ylim=(-0.03, 1.03))
        charts.legend(chart, panels[0])
        caption = 'The most relevant groups: median and range over runs.'
        return [tag('h4', 'Relevance over time'), figure(charts.svg(chart), caption)]
