"""The model of what actions do to few-valued variables: counts of each one's transitions."""

import numpy as np

from clrl_ros.learning.fitted.views.batch import Batch
from clrl_ros.protocol.transition import Floats, Ints

DOUBT = 2.0
"""The steps for which an action is taken to do what all actions do on average."""


class CountModel:
    """A focus variable is modelled on every group that it stands for, whatever the context."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._chances = batch, dict[str, Floats]()
        self._delay, self._actions = batch.inputs.memory.delay, batch.inputs.parts.size

    def outlook(self, names: tuple[str, ...], observations: Ints) -> Floats:
        """By observation and action, the chance of each joint value once the action has acted.

        Commands that are under way are played out first, as in a Smith predictor.
        """
        batch, joint = self._batch, np.ones((len(observations), self._actions, 1))
        for name in names:
            chances = self.chances(name)
            now = np.eye(len(chances))[batch.columns[name][observations]]
            for lag in range(self._delay, 0, -1):
                both = np.append(batch.steps.before.action(lag), batch.steps.after.action(lag))
                now = np.einsum('ov,von->on', now, chances[:, both[observations]])
            ahead = np.einsum('ov,van->oan', now, chances[:, :-1])
            joint = (joint[..., None] * ahead[:, :, None]).reshape(*joint.shape[:2], -1)
        return joint

    def chances(self, name: str) -> Floats:
        """By value, action and next value. The last action is none, as at an episode's start."""
        if name not in self._chances:
            batch, size = self._batch, self._batch.lexicon.size(name)
            counts = np.zeros((size, self._actions + 1, size))
            acting = batch.steps.before.action(self._delay)
            for source in filter(None, set(batch.lexicon.focus.get(name, [name]))):
                before, after = np.split(batch.columns[source], 2)
                np.add.at(counts, (before, acting, after), 1)
            usual = counts.sum(1, keepdims=True) + 1e-3 * np.eye(size)[:, None]
            counts += DOUBT * usual / usual.sum(2, keepdims=True)
            self._chances[name] = counts / counts.sum(2, keepdims=True)
        return self._chances[name]
