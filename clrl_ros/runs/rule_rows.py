"""A learner's rules as a table, for the terminal and for pages."""

from collections.abc import Sequence

from clrl_ros.learning.explanation import View


def rule_rows(rules: Sequence[View]) -> tuple[list[str], list[list[str]]]:
    """The header and the rows, sorted by condition, with the figures that this learner has."""
    figures = [
        name
        for name in ('value', 'error', 'confidence')
        if any(getattr(rule, name) is not None for rule in rules)
    ]
    rows = [
        [
            ' & '.join(rule.conditions) or 'always',
            rule.action,
            *(f'{getattr(rule, name) or 0:.3g}' for name in figures),
        ]
        for rule in sorted(rules, key=lambda rule: rule.conditions)
    ]
    return ['when', 'do', *figures], rows
