"""How a run is going. The live view, /diagnostics, the logs and the report all read it here."""

from collections import Counter, deque
from collections.abc import Callable, Sequence

from clrl_ros.protocol.logged_step import EXPLORING, FROZEN, OTHER, TEACHER, TRIAL, LoggedStep
from clrl_ros.runs.episodes import EpisodeSum, PlayedEpisode
from clrl_ros.runs.score import Score
from clrl_ros.runs.trend import Trend

STRETCH = 100
"""Until an episode has ended, each stretch of this many steps stands for one."""
_RECENT = 20
_SCORED = 100


class Scoreboard:
    """`step` counts on from the steps that the learner had before."""

    def __init__(self, step: int = 0) -> None:
        self.step, self.episodes = step, 0
        self.results: Counter[str] = Counter()
        self.taught_episodes = self._ended_takeovers = 0
        """A teacher's episodes count in `episodes`, and not in `results`."""
        self._has_results = False
        self.on_episode: Callable[[PlayedEpisode], object] = lambda episode: None
        self._episode, self._stretch = EpisodeSum(), EpisodeSum()
        self._forget()

    @property
    def takeovers(self) -> int:
        """How often a person has taken over, in the episode under way too."""
        return self._ended_takeovers + self._episode.takeovers

    def add(self, step: LoggedStep) -> None:
        """Count a step."""
        self._episode.add(step.transition.reward, step.chooser)
        self.add_reward(step.transition.reward, step.chooser)
        if step.transition.ended:
            self.end_episode(step.result)

    def end_episode(self, result: str | None) -> None:
        """Count the episode in progress, if it has a step."""
        if self._episode.steps:
            self.add_episode(self._episode.finish(self.step, result))

    def add_reward(self, reward: float, chooser: str) -> None:
        """Count a step towards the stretches alone."""
        self.step += 1
        if not self.episodes:
            self._stretch.add(reward, chooser)
            if self._stretch.steps == STRETCH:
                stretch = self._stretch.finish(self.step)
                self._note(stretch._replace(chooser=TEACHER) if stretch.takeovers else stretch)

    def add_episode(self, episode: PlayedEpisode) -> None:
        """Count a whole episode."""
        if not self.episodes:
            self._forget()
        self.step = episode.step
        self.episodes += 1
        self._ended_takeovers += episode.takeovers
        self._has_results |= bool(episode.result)
        if episode.chooser == TEACHER:
            self.taught_episodes += 1
        elif episode.own_result:
            self.results[episode.own_result] += 1
        self._note(episode)
        self.on_episode(episode)

    def drop_episode(self) -> None:
        """Forget the episode in progress, as when the world has restarted."""
        self._ended_takeovers += self._episode.takeovers
        self._episode.drop()

    def frozen_score(self) -> Score | None:
        """By the episodes since learning stopped, or else by the trials of the run's later half.

        Earlier trials were of a policy that knew much less.
        """
        later = [episode for episode in self._trials if 2 * episode.step > self.step]
        return self._score(self._frozen or later)

    def lines(self) -> list[str]:
        """All that is known, in words."""
        lines = []
        if self._has_results and self.episodes > self.taught_episodes:
            successes, failures = self.results['success'], self.results['failure']
            others = self.episodes - self.taught_episodes - successes - failures
            lines.append(
                f'episodes: {successes:,} succeeded, {failures:,} failed, {others:,} did neither'
            )
        if self.takeovers:
            lines.append(f'takeovers: {self.takeovers:,}')
        if self._chooser == TEACHER and (score := self._score(self._taught)):
            lines.append(f"the teacher's own, last {score.extent}: {score.line(False)}")
        elif self._chooser == OTHER and (score := self._score(self._others)):
            lines.append(f'not chosen by the learner, last {score.extent}: {score.line(False)}')
        elif self._is_learning and (score := self._score(self._learning)):
            lines.append(f'while learning, last {score.extent}: {score.line(False)}')
        if score := self.frozen_score():
            lines.append(f'frozen policy, {score.extent}: {score.line()}')
        else:
            lines.append('frozen policy: not measured yet')
        if self._is_learning:
            lines.append(f'learning: {self._trend.verdict()}')
        return lines

    def figures(self) -> dict[str, float | str]:
        """All that is known, by name. What is not known yet is left out."""
        score = self.frozen_score()
        figures: dict[str, float | str] = {
            'episodes': self.episodes,
            'successes': self.results['success'],
            'failures': self.results['failure'],
            'takeovers': self.takeovers,
            'taught_episodes': self.taught_episodes,
            'frozen_episodes': score.episodes if score else 0,
        }
        for name, (value, interval) in score.figures.items() if score else ():
            figures[f'frozen_{name}'] = value
            if interval:
                figures[f'frozen_{name}_low'], figures[f'frozen_{name}_high'] = interval
        if self._is_learning:
            figures['trend'] = self._trend.verdict()
        return figures

    @property
    def _is_learning(self) -> bool:
        return self._chooser in (EXPLORING, TRIAL)

    def _forget(self) -> None:
        self._chooser: str | None = None
        """Of the latest episode."""
        self._learning: deque[PlayedEpisode] = deque(maxlen=_RECENT)
        self._others: deque[PlayedEpisode] = deque(maxlen=_RECENT)
        self._taught: deque[PlayedEpisode] = deque(maxlen=_RECENT)
        self._trials: deque[PlayedEpisode] = deque(maxlen=_SCORED)
        self._frozen: deque[PlayedEpisode] = deque(maxlen=_SCORED)
        self._trend = Trend()

    def _note(self, episode: PlayedEpisode) -> None:
        self._chooser = episode.chooser
        if self._is_learning:
            self._learning.append(episode)
            if not episode.takeovers:
                self._trend.add(episode)
            self._frozen.clear()
            if episode.chooser == TRIAL:
                self._trials.append(episode)
        elif episode.chooser == FROZEN:
            self._frozen.append(episode)
        elif episode.chooser == TEACHER:
            self._taught.append(episode._replace(takeovers=0))
        else:
            self._others.append(episode)

    def _score(self, episodes: Sequence[PlayedEpisode]) -> Score | None:
        if not episodes:
            return None
        if not self.episodes:
            return Score.of_stretches(episodes)
        return Score.of_episodes(episodes, self._has_results)
