"""Finding which recent actions and observations matter, by regression on one-step events.

No test here uses learned values, in which anything that changes slowly would confirm itself.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clrl_ros.errors import listed
from clrl_ros.learning.experience.parts import action_parts
from clrl_ros.learning.experience.windows import LAGS, Steps, Windows
from clrl_ros.protocol.names import variable_of
from clrl_ros.protocol.schema import Schema
from clrl_ros.protocol.transition import Bits, Floats, Ints

MAX_ROWS, MAX_COLUMNS, MAX_CODES = 2_000, 48, 32
MAX_ACTION_LAG = 3
FEWEST_EVENTS = 20
WAVES = 40
"""Random Fourier features of the present, so that the past does not stand in for a curve."""
ACTION_SHARE, POOLED_SHARE = 0.2, 0.6
"""An action must explain this share of what the most telling one does: of a quantity's change, or
of all changes of few-valued things together, of which a regression is only a rough model."""
LEAST_GAIN, LEAST_POOLED_GAIN = 0.05, 0.15
"""And it must explain this share of one event's variance."""
MAX_LABELS = 16
"""What has taken more values than this is a quantity; else its values are labels."""
SENSED_SHARE = 0.35
"""An earlier observation must explain this share of what is left. Noise alone gives 0.25."""
LEAST_CHANGE = 0.1
"""And an earlier reading must explain this share of all its change."""
STEADYING = 2
"""The earlier steps that settle the value of a flickering variable."""
SURE = 5.0
"""Standard errors by which a finding must beat chance."""


class Memory(NamedTuple):
    """What of the past is part of the state."""

    delay: int = 0
    """The steps before an action has any effect."""
    actions: int = 0
    """How many earlier actions matter."""
    speeds: tuple[int, ...] = ()
    """The readings whose last change matters, by their position in what is sensed."""
    cues: tuple[tuple[int, int], ...] = ()
    """The earlier features and readings that matter, each as a position and how many steps ago."""
    steadied: tuple[str, ...] = ()
    """The variables whose bits flicker, so that earlier steps must settle which one is on."""

    @property
    def depth(self) -> int:
        """How many steps it looks back."""
        lags = [lag for _, lag in self.cues]
        return max(self.actions, bool(self.speeds), STEADYING * bool(self.steadied), *lags)

    def describe(self, schema: Schema) -> list[str]:
        """One line for each finding."""
        lines = [f'commands act {_steps(self.delay)} late'] if self.delay else []
        if self.actions > self.delay:
            lines.append(f'a command still matters {_steps(self.actions)} later')
        remembered = sorted([*((column, 1) for column in self.speeds), *self.cues])
        lags = {variable_of(schema.sensed[column]): lag for column, lag in remembered}
        lines += [f'{name} is remembered for {_steps(lag)}' for name, lag in lags.items()]
        if self.steadied:
            lines.append(f'flickering bits are steadied in {listed(self.steadied)}')
        return lines


def _steps(count: int) -> str:
    return 'one step' if count == 1 else f'{count} steps'


def is_quantity(values: Floats) -> Bits:
    """Whether each column takes many values."""
    ordered = np.sort(values, axis=0)
    return np.asarray((ordered[1:] > ordered[:-1]).sum(0) >= MAX_LABELS)


def find_memory(steps: Steps, known: Memory, rng: np.random.Generator) -> Memory:
    """Test a sample of the steps, if they are enough for the number of actions.

    What is known stays unless something else is found: a policy that uses a cue always earns the
    same, which leaves no evidence for the cue.
    """
    steps = steps.take(np.sort(rng.permutation(len(steps))[:MAX_ROWS]))
    steps = steps.take(steps.has_its_past(MAX_ACTION_LAG))
    codes = action_parts(steps.schema.actions).codes
    if codes.shape[1] > MAX_CODES:
        codes = codes @ rng.normal(size=(codes.shape[1], MAX_CODES))
    if len(steps) < 40 + 2 * MAX_ACTION_LAG * codes.shape[1]:
        return known
    actions = [codes[steps.before.action(lag)] for lag in range(MAX_ACTION_LAG + 1)]
    now = _numbers(steps.before, 0)
    changes = _events(_numbers(steps.after, 0) - now)
    columns = _most_affected(changes, np.hstack(actions))
    controls = _with_curves(_standardised(now[:, columns]), steps.before, rng)
    events = np.column_stack([changes[:, columns], _events(steps.reward)])
    seen = np.unique([row.tobytes() for row in now], return_inverse=True)[1]
    if seen.max() < len(steps) / 3:  # Compare equal observations, of which no curve is needed.
        events, *contrasts = (_within(seen, values) for values in (events, *actions))
        controls = _within(seen, steps.before.known(LAGS[: MAX_ACTION_LAG + 1]))
    else:
        contrasts = actions
    errors = _residuals(events, np.hstack([controls, *contrasts]))

    earlier = _standardised((now - _numbers(steps.before, 1)) * steps.before.known(1)[:, None])
    moving = [
        column
        for column, error in zip(columns.tolist(), errors.T)
        if is_quantity(now[:, [column]])[0]
        and _explained(error, _residuals(earlier[:, column], np.hstack([controls, *actions])))
        > max(max(SENSED_SHARE, SURE**2 / len(steps)) * error.var(), LEAST_CHANGE)
    ]
    gains = _action_gains(events, np.hstack([controls, earlier[:, moving]]), contrasts)
    if cues := _cues(steps, errors[:, -1], actions[0]) or list(known.cues):
        gains[:, -1] = 0  # Actions that were chosen by a cue seem to explain the reward too.
    graded = is_quantity(np.column_stack([now[:, columns], steps.reward]))
    gains = np.column_stack([gains[:, graded], gains[:, ~graded].sum(1)])
    shares = np.append(np.full(graded.sum(), ACTION_SHARE), POOLED_SHARE)
    floors = np.append(np.full(graded.sum(), LEAST_GAIN), LEAST_POOLED_GAIN)
    matter = gains > np.maximum(shares * gains.max(0), floors)
    lags = np.flatnonzero(matter.any(1)).tolist() or [known.delay, known.actions]
    return Memory(lags[0], lags[-1], tuple(moving), tuple(cues), _flickering(steps))


def _flickering(steps: Steps) -> tuple[str, ...]:
    """The variables that mostly keep one bit on, and now and then have several or none.

    A fault that tends to last is no flicker: it tells of the world, as when zones overlap.
    """
    found, both = [], np.stack([steps.before.sensed(), steps.after.sensed()]) != 0
    for name, columns in steps.schema.variables.items():
        if len(columns) > 1:
            bits = both[:, :, columns]
            counts = bits.sum(2)
            faulty, share = counts != 1, np.mean(counts != 1)
            is_brief = faulty.all(0).mean() < share * (share + 0.15)
            is_slow = (bits[0] & bits[1]).any(1).mean() > 0.5
            if counts.min() == 0 and counts.max() > 1 and share < 0.4 and is_brief and is_slow:
                found.append(name)
    return tuple(found)


def _numbers(windows: Windows, lag: int) -> Floats:
    sensed = windows.sensed(lag).astype(np.float32)
    return np.where(np.isfinite(sensed) & windows.known(lag)[:, None], sensed, 0)


def _standardised(values: Floats) -> Floats:
    """Mean 0 and variance 1, with outliers such as an angle's wrap cut back."""
    values = values - np.median(values, axis=0)
    usual = np.quantile(np.abs(values), 0.9, axis=0)
    limit = np.where(usual > 0, 1.5 * usual, np.inf)
    values = values.clip(-limit, limit)
    return (values - values.mean(0)) / (values.std(0) + 1e-12)


def _events(values: Floats) -> Floats:
    """Standardised, or 0 for what is too rare to test: anything can explain a few events."""
    unusual = np.count_nonzero(values != np.median(values, axis=0), axis=0)
    return _standardised(values) * (unusual >= FEWEST_EVENTS)


def _most_affected(changes: Floats, actions: Floats) -> Ints:
    """All columns, or if they are too many, those that actions bear on most."""
    links = ((_standardised(actions).T @ changes) ** 2).sum(0)
    most = min(MAX_COLUMNS, max(len(changes) // 8, 8))
    order = np.argsort(-links, kind='stable')[:most]
    return np.sort(order)


def _with_curves(now: Floats, windows: Windows, rng: np.random.Generator) -> Floats:
    waves = min(WAVES, len(now) // 10)
    slopes = rng.normal(size=(now.shape[1], waves)) / np.sqrt(now.shape[1] + 1)
    curves = np.cos(now @ slopes + rng.uniform(0, 2 * np.pi, waves))
    return np.hstack([windows.known(LAGS[: MAX_ACTION_LAG + 1]), now, curves])


def _within(cells: Ints, values: NDArray[Any]) -> Floats:
    """Each row less the mean of its cell."""
    sums = np.zeros((cells.max() + 1, values.shape[1]))
    np.add.at(sums, cells, values)
    return np.asarray(values - (sums / np.bincount(cells)[:, None])[cells])


def _residuals(targets: Floats, inputs: Floats) -> Floats:
    gram = inputs.T @ inputs + 1e-3 * np.eye(inputs.shape[1])
    return targets - inputs @ np.linalg.solve(gram, inputs.T @ targets)


def _explained(error: Floats, candidate: Floats) -> float:
    """The variance of an error that a candidate removes."""
    return float((error @ candidate) ** 2 / (candidate @ candidate + 1e-9) / len(error))


def _action_gains(events: Floats, controls: Floats, actions: list[Floats]) -> Floats:
    """By lag and event, the variance that only the action of that lag explains."""
    inputs = np.hstack([controls, *actions])
    left = (_residuals(events, inputs) ** 2).sum(0)
    freedom = actions[0].shape[1]
    chance = (left + 0.01 * len(events)) / max(len(events) - inputs.shape[1], 1)
    gains = []
    for lag in range(len(actions)):
        others = np.hstack([controls, *actions[:lag], *actions[lag + 1 :]])
        gain = (_residuals(events, others) ** 2).sum(0) - left - freedom * chance
        gains.append(gain * (gain > SURE * np.sqrt(2 * freedom) * chance) / len(events))
    return np.array(gains)


def _cues(steps: Steps, errors: Floats, actions: Floats) -> list[tuple[int, int]]:
    """The earlier variable that explains the reward with the action, if no present one can."""
    schema = steps.schema
    _, owner = np.unique([variable_of(name) for name in schema.sensed], return_inverse=True)
    gains = np.zeros((len(LAGS), owner.max() + 1))
    weighted = (actions * errors[:, None]).astype(np.float32)
    for lag in LAGS.tolist():
        seen = _numbers(steps.before, lag)
        seen -= seen.mean(0)
        squared = (weighted.T @ seen) ** 2
        sure = squared > (2 * np.log(gains.size * actions.shape[1]) + SURE) * (
            weighted.T**2 @ seen**2
        )
        gains[lag] = np.bincount(owner, (sure * squared / (actions.T**2 @ seen**2 + 1e-9)).sum(0))
    gains /= len(steps) * np.mean((actions**2).sum(1))
    lag, variable = divmod(int(gains.argmax()), gains.shape[1])
    if gains[lag, variable] < max(SENSED_SHARE, 2 * gains[0].max()):
        return []
    columns = np.setdiff1d(np.flatnonzero(owner == variable), schema.context_bits).tolist()
    return [(column, back) for column in columns for back in range(1, lag + 1)]
