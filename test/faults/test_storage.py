"""Disks that are full or read-only, and checkpoints that cannot be used."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from harness import node_command
from std_srvs.srv import Trigger
from wire import SCHEMA, Wire

from clrl_ros import Schema, load_learner, make_learner
from clrl_ros.learning.checkpoint import FORMAT, Checkpoint
from clrl_ros.nodes.startup.environment import REFUSED

UNSHARE = ['unshare', '--mount', '--map-root-user']


def learner_on_own_disk(ros, options):
    """Start a learner whose run is on a small disk that only it has; return a path to the disk."""
    disk = ros.folder / 'disk'
    disk.mkdir()
    mount = [*UNSHARE, 'sh', '-c', f'mount -t tmpfs -o {options} none "$0" && exec "$@"', disk]
    if subprocess.run([*mount, 'true']).returncode:
        pytest.skip('this machine allows no mount namespaces')
    command = node_command('learner', algorithm='q', run_folder=disk, save_interval=0.1)
    node = ros.run(*mount, *command, env=os.environ | {'TMPDIR': str(ros.folder)})
    return node, Path(f'/proc/{node.pid}/root{disk}')


def fill(disk):
    with suppress(OSError):
        (disk / 'filler').write_bytes(bytes(1 << 20))


def test_a_full_disk_loses_nothing(ros):
    (node, disk), wire = learner_on_own_disk(ros, 'size=256k'), Wire(ros)
    wire.ask(), wire.ask()
    assert ros.call('learner/save', Trigger).success
    ros.spin_for(0.2)
    fill(disk)
    wire.ask()
    ros.wait_until(lambda: 'No space left on device' in node.output)
    assert 'No space left' in ros.call('learner/save', Trigger).message
    assert load_learner(disk / 'checkpoint.npz').steps == 1

    (disk / 'filler').unlink()
    ros.wait_until(lambda: load_learner(disk / 'checkpoint.npz').steps == 2)

    fill(disk)
    wire.ask()
    assert node.stop() == REFUSED
    assert load_learner(re.search('saved to (.*) instead', node.output)[1]).steps == 3
    assert 'Traceback' not in node.output


def test_a_read_only_folder_is_refused_before_anything_is_learned(ros):
    node, _ = learner_on_own_disk(ros, 'ro')
    node.assert_refused('cannot save checkpoint', 'Read-only file system')


def truncate(path):
    path.write_bytes(path.read_bytes()[:-100])


def make_newer(path):
    checkpoint = Checkpoint.read(path)
    Checkpoint(checkpoint.header | {'format': FORMAT + 1}, checkpoint.arrays).write(path)


@pytest.mark.parametrize(('spoil', 'cause'), [(truncate, 'damaged'), (make_newer, 'upgrade')])
def test_an_unusable_checkpoint_is_refused_and_left_alone(ros, spoil, cause):
    path = ros.folder / 'policy.npz'
    make_learner('q', Schema(SCHEMA['features'], SCHEMA['actions'])).save(path)
    spoil(path)
    before = path.read_bytes()
    ros.start('learner', checkpoint=path).assert_refused(str(path), cause)
    assert path.read_bytes() == before
