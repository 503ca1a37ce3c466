"""Recordings as they really come: cut off, compressed, split, and with topics of any kind."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from robot_bags import BagWriter

from clrl_ros.errors import InputError
from clrl_ros.robot.bags.bag import open_bag
from clrl_ros.robot.bags.storage import zstd

SCANS = 3000


@pytest.fixture(autouse=True)
def needs_rosbags():
    pytest.importorskip('rosbags')


def record(folder, storage='mcap', count=SCANS, start=0, **options):
    bag = BagWriter(storage)
    for index in range(start, start + count):
        bag.add('/scan', 100 + index, bag.scan(100 + index, index))
    return bag.write(folder, **options)


def read(path):
    with open_bag(path) as bag:
        return [int(m.ranges[0]) for _, m, _ in bag.messages(['scan'])], ' '.join(bag.remarks())


@pytest.mark.parametrize('tail', [b'', bytes(4096)], ids=['torn', 'zeros'])
@pytest.mark.parametrize('storage', ['mcap', 'sqlite3'])
def test_a_recording_that_is_cut_off_gives_what_is_there_and_says_so(tmp_path, storage, tail):
    folder = record(tmp_path, storage)
    (folder / 'metadata.yaml').unlink()
    (file,) = folder.iterdir()
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2] + tail)
    found, remarks = read(folder)
    assert SCANS / 3 < len(found) < SCANS and found[:-1] == list(range(len(found) - 1))
    assert f'{file.name} is cut off' in remarks


def test_an_mcap_that_is_cut_anywhere_gives_a_first_part_or_an_error(tmp_path):
    content, counts = (record(tmp_path, count=20) / 'drive.mcap').read_bytes(), []
    for size in range(0, len(content), 97):
        (tmp_path / 'cut.mcap').write_bytes(content[:size])
        try:
            found, remarks = read(tmp_path / 'cut.mcap')
        except InputError as error:
            found, remarks = [], str(error)
        assert found == list(range(len(found))) and 'cut off' in remarks
        counts.append(len(found))
    assert counts == sorted(counts) and counts[-1] == 20


def test_messages_that_are_still_in_sqlites_log_are_read_and_nothing_is_written(tmp_path):
    folder, crashed = record(tmp_path, 'sqlite3', 5), tmp_path / 'crashed'
    with closing(sqlite3.connect(folder / 'drive.db3', isolation_level=None)) as database:
        database.execute('PRAGMA journal_mode = WAL')
        columns = 'topic_id, timestamp, data'
        database.execute(f'INSERT INTO messages ({columns}) SELECT {columns} FROM messages')
        shutil.copytree(folder, crashed)
    before = {file: file.read_bytes() for file in crashed.iterdir()}
    assert len(read(crashed)[0]) == 10
    assert {file: file.read_bytes() for file in crashed.iterdir()} == before


@pytest.mark.parametrize('mode', ['FILE', 'MESSAGE'])
@pytest.mark.parametrize('storage', ['mcap', 'sqlite3'])
def test_a_compressed_bag_opens_as_a_folder_and_as_a_bare_file(tmp_path, storage, mode):
    folder = record(tmp_path, storage, 9, compression=mode)
    assert read(folder) == read(next(folder.glob('drive.*'))) == (list(range(9)), '')


def test_a_compressed_file_that_is_cut_off_gives_its_first_part(tmp_path):
    packed = zstd().compress((record(tmp_path) / 'drive.mcap').read_bytes())
    (tmp_path / 'cut.mcap.zstd').write_bytes(packed[: len(packed) // 2])
    found, remarks = read(tmp_path / 'cut.mcap.zstd')
    assert len(found) > 100 and 'cut off' in remarks


def test_a_folder_gives_all_its_files_in_order_whatever_its_metadata_says(tmp_path):
    folder = record(tmp_path, count=1)
    for number in (10, 2):
        other = record(tmp_path / str(number), count=1, start=number)
        (other / 'drive.mcap').rename(folder / f'drive_{number}.mcap')
    shutil.copy(folder / 'drive.mcap', folder / 'backup.mcap')
    metadata = folder / 'metadata.yaml'
    metadata.write_text(metadata.read_text().replace('/scan', '/other'))
    assert read(folder)[0] == [0, 2, 10]
    metadata.unlink()
    with pytest.raises(InputError, match='several recordings'):
        read(folder)


@pytest.mark.parametrize('storage', ['mcap', 'sqlite3'])
def test_a_topic_that_cannot_be_parsed_matters_only_if_it_is_needed(tmp_path, storage):
    def add_topics(writer):
        digest = 'RIHS01_' + '0' * 64
        writer.add_connection('/event', 'a/srv/B_Event', msgdef='bool b\n---\n', rihs01=digest)
        letters = writer.add_connection('/letter', 'a/msg/C', msgdef='char c', rihs01=digest)
        writer.write(letters, 1, b'\0\1\0\0A')

    path = record(tmp_path, storage, 3, prepare=add_topics)
    assert read(path)[0] == [0, 1, 2]
    with open_bag(path) as bag:
        assert [message.c for _, message, _ in bag.messages(['letter'])] == [ord('A')]
        with pytest.raises(InputError, match='a/srv/B_Event'):
            next(bag.messages(['event']))
