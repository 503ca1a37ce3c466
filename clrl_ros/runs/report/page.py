"""The report: for each task the learning curves, then what each learner found."""

from collections.abc import Callable, Mapping, Sequence

from clrl_ros.errors import InputError
from clrl_ros.learning.algorithms import load_learner
from clrl_ros.runs.report import charts
from clrl_ros.runs.report.markup import Html, figure, page, table, tag
from clrl_ros.runs.report.record import Record
from clrl_ros.runs.report.sensors import sensor_sections
from clrl_ros.runs.rule_rows import rule_rows
from clrl_ros.runs.run_folder import CHECKPOINT, label

_RULES = 30


def _tested(record: Record, name: str) -> charts.Curve:
    return [test['steps'] for test in record.tests], [test[name] for test in record.tests]


_CURVES: dict[str, Callable[[Record], charts.Curve]] = {
    'Return of an episode': lambda record: (record.episodes[:, 0], record.episodes[:, 3]),
    'Steps of an episode': lambda record: (record.episodes[:, 0], record.episodes[:, 2]),
    'Reward of a step': lambda record: (record.rewards[:, 0], record.rewards[:, 1]),
    'Frozen policy: return': lambda record: _tested(record, 'mean_return'),
    'Frozen policy: steps': lambda record: _tested(record, 'mean_steps'),
}


def report(records: Sequence[Record]) -> str:
    """Make the page. Runs that differ only in their seed are drawn together."""
    sections = []
    for task, runs in _grouped(records, 'task', 'task_settings').items():
        learners = _grouped(runs, 'algorithm', 'settings')
        parts = [tag('h2', task), _curves(learners)]
        for name, seeds in learners.items():
            parts += [tag('h3', name), _runs(seeds), *sensor_sections(seeds), *_rules(seeds)]
        sections.append(tag('section', *parts))
    return page('clrl_ros report', *sections)


def _grouped(records: Sequence[Record], kind: str, settings: str) -> dict[str, list[Record]]:
    """Group by name and settings; a label shows just the settings in which namesakes differ."""
    values: dict[tuple[str, str], set[str]] = {}
    for found in (record.description for record in records):
        for key, value in found[settings].items():
            values.setdefault((found[kind], key), set()).add(repr(value))
    groups: dict[str, list[Record]] = {}
    for record in records:
        found = record.description
        own = {k: v for k, v in found[settings].items() if len(values[found[kind], k]) > 1}
        name = label(found[kind], own)
        while name in groups and groups[name][0].description['groups'] != found['groups']:
            name += ', other sensors'
        groups.setdefault(name, []).append(record)
    return dict(sorted(groups.items()))


def _curves(learners: Mapping[str, Sequence[Record]]) -> Html:
    drawn = {
        title: {name: [curve(run) for run in runs] for name, runs in learners.items()}
        for title, curve in _CURVES.items()
        if any(len(curve(run)[0]) for runs in learners.values() for run in runs)  # type: ignore[arg-type]
    }
    if not drawn:
        return tag('p', 'No steps have been recorded yet.', class_='note')
    with charts.panels(len(drawn)) as (chart, panels):
        for axes, (title, series) in zip(panels, drawn.items()):
            charts.bands(axes, series)
            axes.set(title=title, xlabel='training steps')
        charts.legend(chart, panels[0])
        caption = 'Median and range of the runs that got so far. Unless frozen, a learner explores.'
        return figure(charts.svg(chart), caption)


def _runs(records: Sequence[Record]) -> Html:
    first = records[0].description
    rows = []
    for record in records:
        found, episodes = record.description, int(record.episodes[:, 1].max(initial=0))
        counts = f'{record.steps:,}', f'{episodes:,}'
        rows.append([record.folder.name, found['seed'], *counts, found['version']])
    return tag(
        'details',
        tag('summary', f'{len(records):,} run' + 's' * (len(records) > 1) + ', and the settings'),
        tag('p', label(first['task'], first['task_settings'])),
        tag('p', label(first['algorithm'], first['settings'])),
        table(['Run', 'Seed', 'Steps', 'Episodes', 'Version'], rows),
    )


def _rules(records: Sequence[Record]) -> list[Html]:
    heading, longest = tag('h4', 'Top rules'), max(records, key=lambda record: record.steps)
    try:
        learner = load_learner(longest.folder / CHECKPOINT)
    except InputError as error:
        return [heading, tag('p', f'No rules: {error}', class_='note')]
    rules = learner.rules()
    source = (
        f'{min(len(rules), _RULES)} of {len(rules):,} rules, from the checkpoint of '
        f'{longest.folder.name} at {learner.steps:,} steps.'
    )
    return [heading, table(*rule_rows(rules[:_RULES])), tag('p', source, class_='note')]
