from clrl_ros.experiments.examiner import Examiner, Goal, Schedule


class Scores:
    """A world whose evaluations give these scores in turn."""

    evaluation_episodes = 1

    def __init__(self, scores):
        self.scores = iter(scores)

    def evaluate(self, policy, episodes):
        return {'score': next(self.scores)}


def examine(world, schedule, goal=None):
    examiner = Examiner(world, schedule, goal)
    for step in range(1, 10_000):
        examiner.count(ended=step % 3 == 0)
        if examiner.finished(None):
            return examiner.result()


def test_tests_come_at_every_15_percent_more_and_at_the_budget():
    result = examine(Scores(range(9)), Schedule(160, first=100))
    assert [test['steps'] for test in result['curve']] == [100, 114, 131, 150, 160]


def test_a_budget_may_count_episodes():
    result = examine(Scores(range(9)), Schedule(10, unit='episodes'))
    assert (result['episodes'], result['steps']) == (10, 30)


def test_a_pass_counts_only_if_it_holds_on_new_episodes():
    result = examine(Scores([9, 1, 9, 8]), Schedule(1000, 100, 2), Goal('score', at_least=5))
    assert (result['reached'], result['steps']) == (True, 200)


def test_a_hopeless_policy_is_given_up_early():
    world = Scores([500, 499] * 150)
    result = examine(world, Schedule(1, episodes=300), Goal('score', at_most=15))
    assert (result['reached'], len(list(world.scores))) == (False, 295)
