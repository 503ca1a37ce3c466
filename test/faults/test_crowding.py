"""Several learners, worlds or robots on one ROS domain."""

from harness import PATIENCE
from wire import Wire, assert_same_as_without_ros


def test_a_second_learner_may_read_a_checkpoint_but_not_write_it(ros):
    checkpoint = ros.folder / 'policy.npz'
    ros.start('learner', algorithm='q', checkpoint=checkpoint)
    Wire(ros).ask()
    ros.saved()
    ros.start('learner', 'reader', checkpoint=checkpoint, learning=False)
    ros.start('learner', 'writer', checkpoint=checkpoint).assert_refused('in use by another')
    assert 'in use by another' in ros.set_parameter('reader/learner', 'learning', True).reason


def test_two_worlds_on_one_topic_are_reported_and_never_mixed(ros):
    node, wire = ros.start('learner', algorithm='q', gamma=0), Wire(ros)
    for step in range(5):
        wire.ask(run='a', step=str(step), active='on', reward='1')
        wire.ask(run='b', step=str(step), active='off', reward='-1')
    learner = ros.saved()
    assert learner.steps == 8
    assert (learner.values([True, False])[0], learner.values([False, True])[0]) == (1, -1)
    assert node.output.count('two worlds publish') == 1


def test_learning_waits_while_the_schema_is_another(ros):
    node, wire = ros.start('learner', algorithm='q'), Wire(ros)
    wire.ask(), wire.ask()
    wire.announce(features=['on'])
    ros.wait_until(lambda: 'the schema changed' in node.output)
    assert 'lacks features off' in node.output
    ignored = wire.send()
    ros.spin_for(0.3)
    wire.announce(features=['off', 'on'])
    wire.ask(), wire.ask()
    assert wire.answer_to(ignored) is None
    assert ros.saved().steps == 2


def test_learning_goes_on_once_a_world_with_another_schema_has_gone(ros):
    node, wire = ros.start('learner', algorithm='q'), Wire(ros)
    wire.ask()
    intruder = ros.start('grid_world')
    ros.wait_until(lambda: 'the schema changed' in node.output)
    intruder.stop()
    wire.ask()
    assert ros.saved().steps == 1


def test_four_robots_in_four_namespaces_each_learn_as_if_alone(ros, full, fault_seed):
    steps, learners = 5000 if full else 100, {}
    for seed in range(fault_seed, fault_seed + 4):
        own = {'namespace': f'robot{seed}', 'seed': seed}
        ros.start('grid_world', **own)
        learners[seed] = ros.start('learner', **own, algorithm='biased_q', steps=steps)
    ros.wait_until(lambda: None not in [x.poll() for x in learners.values()], PATIENCE + steps)
    for seed, learner in learners.items():
        assert learner.returncode == 0
        assert 'ERROR' not in learner.output
        checkpoint = learner.output.split('are saved in ')[1].strip()
        assert_same_as_without_ros(checkpoint, 'chase', 'biased_q', seed, steps)
