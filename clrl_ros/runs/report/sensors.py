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
    contexts = sorted({context for record in records for context in record.relevance})
    if not contexts or not groups:
        return [tag('p', 'No relevance has been recorded.', class_='note')]
    histories = {
        context: [record.relevance[context] for record in records if context in record.relevance]
        for context in contexts
    }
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
    return [
        tag('h4', 'Relevance by context'),
        table(['Group', *contexts[:_TABLE_CONTEXTS]], rows),
        tag('p', extent, class_='note'),
        tag('h4', 'Relevance over time'),
        _over_time(histories, {groups[group]: group for group in sorted(ranked[:_CHART_GROUPS])}),
        tag('h4', 'Sensors that never mattered'),
        *_idle(histories, groups, records[0].description['settings'].get('omega', _THRESHOLD)),
    ]


def _bar(degree: float) -> Html:
    return tag('span', f'{degree:.2f}', class_='degree', style=f'--share: {degree:.0%}')


def _over_time(histories: dict[str, list[Floats]], groups: dict[str, int]) -> Html:
    with charts.panels(min(len(histories), _CHART_CONTEXTS)) as (chart, panels):
        for axes, (context, runs) in zip(panels, histories.items()):
            series = {name: [(r[:, 0], r[:, 1 + i]) for r in runs] for name, i in groups.items()}
            charts.bands(axes, series)
            axes.set(title=context[:40], xlabel='steps', ylabel='degree', ylim=(-0.03, 1.03))
        charts.legend(chart, panels[0])
        return figure(charts.svg(chart), 'The most relevant groups: median and range over runs.')


def _idle(histories: dict[str, list[Floats]], groups: list[str], threshold: float) -> list[Html]:
    """Early degrees are mostly noise, so only the second half of each run is judged."""
    runs = [run for context in histories.values() for run in context]
    highest = np.max([run[run[:, 0] >= run[-1, 0] / 2, 1:].mean(0) for run in runs], 0)
    idle = [group for group, degree in zip(groups, highest) if degree < threshold]
    rule = f'A mean degree below {threshold:g} in every context, over the second half of every run.'
    return [tag('p', ', '.join(idle) or 'None.', class_='idle'), tag('p', rule, class_='note')]
