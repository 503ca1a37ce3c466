"""The report: for each task the learning curves, then what each learner found."""

from collections.abc import Callable, Collection, Mapping, Sequence

from clrl_ros.errors import InputError
from clrl_ros.learning.algorithms import load_learner
from clrl_ros.learning.learner import Learner
from clrl_ros.protocol.logged_step import CHOOSERS, FROZEN, TEACHER, TRIAL
from clrl_ros.runs.report import charts
from clrl_ros.runs.report.markup import Html, figure, page, table, tag
from clrl_ros.runs.report.mistakes import FEWEST_STEPS, usual_mistakes
from clrl_ros.runs.report.record import Record
from clrl_ros.runs.report.sensors import idle_groups, sensor_sections
from clrl_ros.runs.rule_rows import rule_rows
from clrl_ros.runs.run_folder import CHECKPOINT, label

_RULES = 30
_SCORED_RUNS = 10
_NO_TEACHER = frozenset(CHOOSERS) - {TEACHER}


def _frozen(record: Record, name: str, field: str) -> charts.Curve:
    """The tests of a sweep's cell, or else the frozen policy's episodes within the run."""
    if record.tests:
        return [test['steps'] for test in record.tests], [test[name] for test in record.tests]
    return _alone(record, field, (TRIAL, FROZEN))


def _alone(record: Record, field: str, choosers: Collection[str] = _NO_TEACHER) -> charts.Curve:
    """A figure of the episodes in which no teacher had a hand."""
    own = [one for one in record.played if one.chooser in choosers and not one.takeovers]
    return [episode.step for episode in own], [getattr(episode, field) for episode in own]


def _share(record: Record, result: str) -> charts.Curve:
    own = [episode for episode in record.played if episode.chooser != TEACHER]
    if not any(episode.result for episode in own):
        return [], []
    return [episode.step for episode in own], [episode.own_result == result for episode in own]


def _takeovers(record: Record) -> charts.Curve:
    counts = [episode.takeovers for episode in record.played]
    if not any(counts):
        return [], []
    return record.episodes[:, 0], counts


def _rewards(record: Record) -> charts.Curve:
    """This log does not say who chose, so it is left out where a teacher drove."""
    if any(one.chooser == TEACHER or one.takeovers for one in record.played):
        return [], []
    return record.rewards[:, 0], record.rewards[:, 1]


_CURVES: dict[str, Callable[[Record], charts.Curve]] = {
    'Share of successes': lambda record: _share(record, 'success'),
    'Share of failures': lambda record: _share(record, 'failure'),
    'Takeovers in an episode': _takeovers,
    'Return of an episode': lambda record: _alone(record, 'total'),
    'Steps of an episode': lambda record: _alone(record, 'steps'),
    "Teacher's return": lambda record: _alone(record, 'total', [TEACHER]),
    'Reward of a step': _rewards,
    'Frozen policy: return': lambda record: _frozen(record, 'mean_return', 'total'),
    'Frozen policy: steps': lambda record: _frozen(record, 'mean_steps', 'steps'),
}


def report(records: Sequence[Record]) -> str:
    """Make the page. Runs that differ only in their seed are drawn together."""
    sections = []
    for task, runs in _grouped(records, 'task', 'task_settings').items():
        learners = _grouped(runs, 'algorithm', 'settings')
        parts = [tag('h2', task), *_curves(learners)]
        for name, seeds in learners.items():
            parts += [tag('h3', name), _runs(seeds), *_findings(seeds)]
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


def _curves(learners: Mapping[str, Sequence[Record]]) -> list[Html]:
    drawn = {
        title: {name: [curve(run) for run in runs] for name, runs in learners.items()}
        for title, curve in _CURVES.items()
        if any(len(curve(run)[0]) for runs in learners.values() for run in runs)  # type: ignore[arg-type]
    }
    if not drawn:
        return [tag('p', 'No steps have been recorded yet.', class_='note')]
    levels = {title: charts.flat_level(series) for title, series in drawn.items()}
    notes = [
        tag('p', f'{title}: always {level:.4g}.', class_='note')
        for title, level in levels.items()
        if level is not None
    ]
    drawn = {title: series for title, series in drawn.items() if levels[title] is None}
    if not drawn:
        return notes
    with charts.panels(len(drawn)) as (chart, panels):
        for axes, (title, series) in zip(panels, drawn.items()):
            charts.bands(axes, series)
            axes.set(title=title, xlabel='training steps')
        charts.legend(chart, panels[0])
        caption = 'Median and range of the runs that got so far. Unless frozen, a learner explores.'
        return [figure(charts.svg(chart), caption), *notes]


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


def _findings(records: Sequence[Record]) -> list[Html]:
    """Mistakes and rules are those of the longest run."""
    longest = max(records, key=lambda record: record.steps)
    try:
        learner = load_learner(longest.folder / CHECKPOINT)
        rules = _rules(learner, longest)
    except InputError as error:
        learner, rules = None, [tag('p', f'No rules: {error}', class_='note')]
    return [
        tag('h4', 'How well it works'),
        *_scores(records),
        tag('h4', 'Things to check'),
        *_mistakes(longest, learner, idle_groups(records)),
        *sensor_sections(records),
        tag('h4', 'Top rules'),
        *rules,
    ]


def _scores(records: Sequence[Record]) -> list[Html]:
    parts = []
    for record in records[:_SCORED_RUNS]:
        parts += [tag('p', record.folder.name)] * (len(records) > 1)
        parts.append(tag('ul', *(tag('li', line) for line in record.scoreboard().lines())))
    note = 'Brackets hold 95% confidence intervals.'
    if len(records) > _SCORED_RUNS:
        note += f' These are the first {_SCORED_RUNS} runs.'
    return [*parts, tag('p', note, class_='note')]


def _mistakes(record: Record, learner: Learner | None, idle: list[str]) -> list[Html]:
    steps = record.step_table()
    if steps is None or len(steps.rows) < FEWEST_STEPS:
        return [tag('p', f'This needs {FEWEST_STEPS} single steps on record.', class_='note')]
    found = [tag('li', mistake) for mistake in usual_mistakes(steps, learner, idle)]
    source = f'By the last {len(steps.rows):,} steps of {record.folder.name}.'
    return [
        tag('ul', *found, class_='mistakes') if found else tag('p', 'None of the usual mistakes.'),
        tag('p', source, class_='note'),
    ]


def _rules(learner: Learner, record: Record) -> list[Html]:
    rules = learner.rules()
    source = (
        f'{min(len(rules), _RULES)} of {len(rules):,} rules, from the checkpoint of '
        f'{record.folder.name} at {learner.steps:,} steps.'
    )
    return [table(*rule_rows(rules[:_RULES])), tag('p', source, class_='note')]
