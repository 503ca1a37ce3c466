"""The paper's parameters, and the readings that can be chosen."""

from dataclasses import dataclass

from clrl_ros.learning.papers.cl.equations import CONFIDENCE_FUNCTIONS
from clrl_ros.settings import Settings, setting


@dataclass(frozen=True)
class CLSettings(Settings):
    """The defaults are the paper's. Its rewards reach 100, so errors are in % of the largest."""

    gamma: float = setting(0.9, 'Discount of later rewards.', 0, 1)
    beta: float = setting(0.99, 'Highest confidence.', 0.001, 0.99999)
    eta: float = setting(50.0, 'Index at which confidence reaches beta.', 1, 10**6)
    delta: float = setting(50.0, 'Miss, in % of the largest reward, that creates views.', 0, 10**6)
    tau: int = setting(3, 'Views created after such a miss.', 0, 100)
    mu: int = setting(500, 'Most views, in each context.', 1, 5_000)
    lam: float = setting(0.9, 'Lambda: redundancy above which a view is removed.', 0, 1)
    redundancy: str = setting(
        'subsets', 'What a view may repeat: equation 11 or 9.', choices=('subsets', 'parents')
    )
    elimination: str = setting(
        'utility', 'Which view makes room for a new one.', choices=('utility', 'creation_error')
    )
    confidence: str = setting(
        'exponential', 'Confidence function of equation 1.', choices=tuple(CONFIDENCE_FUNCTIONS)
    )
    error_unit: float = setting(
        1.0, 'Error, in % of the largest reward, that halves relevance.', 1e-6, 10**6
    )
    use_context: bool = setting(True, 'Put the context in every view.')
