"""The commands of docs/tutorial.md, in a shell, with few steps."""

import re
import sys
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist

from clrl_ros import load_learner

ROOT = Path(__file__).parents[2]
LINES = ''.join(re.findall(r'```bash\n(.*?)```', (ROOT / 'docs/tutorial.md').read_text(), re.S))
SHORTER = {
    'clrl run my_robot.yaml': '--steps 3 --use-sim-time',
    'clrl run rover_goal --robot': '--steps 5',
    'clrl run': '--steps 30',
    'clrl train': '--steps 10',
    'clrl eval': '--episodes 1',
    'clrl detect': '--seconds 1',
}
# `clrl run` ends by comparing policies over whole episodes, of which one is enough here.
CLRL = (
    'import sys; from clrl_ros.cli.main import main; '
    'from clrl_ros.worlds.rover.tasks import RoverGoal; '
    'RoverGoal.evaluation_episodes = 1; sys.exit(main())'
)


@pytest.mark.learning
def test_the_tutorials_commands_work(ros):
    """The test presses the keyboard's `j`, and `rover_sim` is the reader's robot."""
    (ros.folder / 'config').symlink_to(ROOT / 'config')
    keyboard = ros.node.create_publisher(Twist, re.search(r'cmd_vel:=(\w+)', LINES)[1], 10)
    spin = Twist()
    spin.angular.z = 1.0
    pressing = ros.node.create_timer(0.1, lambda: keyboard.publish(spin))
    for line in LINES.splitlines():
        if line.startswith('ros2 run teleop_twist_keyboard'):
            pressing.cancel()
            continue
        if line.startswith('clrl detect'):
            ros.start('rover_sim')
        command, _, remark = line.partition('    # ')
        flags = next((SHORTER[start] for start in SHORTER if line.startswith(start)), '')
        command = re.sub('^clrl', 'exec "$0" -c "$1"', command)
        shell = ros.run('bash', '-c', f'{command} {flags}', sys.executable, CLRL)
        ros.wait_until(lambda shell=shell: shell.poll() is not None)
        assert shell.returncode == (2 if remark == 'refused' else 0), (line, shell.output)
        assert not remark or '`-30`' in shell.output
    assert load_learner(ros.folder / 'taught.npz').state.experience.records['is_taught'].all()
    changed = load_learner(ros.folder / 'changed.npz')
    assert changed.steps == 40 and 'rear.range' in changed.schema.readings
    assert load_learner(ros.folder / 'my_robot.npz').steps == 33
    assert (ros.folder / 'report.html').exists()
