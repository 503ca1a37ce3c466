"""What a learner says of its choices, by name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    """A conjunction of features (`not NAME` for one that is off), and its value for an action."""

    conditions: tuple[str, ...]
    action: str
    value: float
    error: float | None = None
    confidence: float | None = None

    def __str__(self) -> str:
        figures = {'value': self.value, 'error': self.error, 'confidence': self.confidence}
        shown = ', '.join(f'{name} {x:.3g}' for name, x in figures.items() if x is not None)
        return f'{" & ".join(self.conditions) or "always"} -> {self.action} ({shown})'


@dataclass(frozen=True)
class Explanation:
    """The greedy action and its value, which is the sum of the values of `views`."""

    action: str
    value: float
    views: tuple[View, ...]
    note: str = ''

    def __str__(self) -> str:
        head = f'{self.action}: value {self.value:.4g}' + (f' ({self.note})' if self.note else '')
        return '\n'.join([head, *(f'  {view}' for view in self.views)])
