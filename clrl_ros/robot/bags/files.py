"""Finding and opening the files of a recording. They say more than its metadata.yaml does."""

import re
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from clrl_ros.errors import InputError, import_extra, listed
from clrl_ros.robot.bags.indexed_file import IndexedFile
from clrl_ros.robot.bags.mcap_scan import McapScan
from clrl_ros.robot.bags.sqlite_file import SqliteFile
from clrl_ros.robot.bags.storage import Storage, zstd
from clrl_ros.yaml_file import read_yaml

_FILE = re.compile(r'[^.].*\.(mcap|db3)(\.zstd?)?')
_BLOCK = 1 << 16


def files_of(path: Path) -> list[Path]:
    """The files that a user means by a path, in the order in which they were recorded."""
    if not path.exists():
        raise InputError(f'there is no bag at {path}')
    folder = path.parent if path.name == 'metadata.yaml' else path
    if not folder.is_dir():
        return [path]
    # Beside its compressed form, a file is either the one being packed or an unpacked copy.
    found: dict[str, Path] = {}
    for file in sorted(folder.iterdir()):
        if _FILE.fullmatch(file.name):
            found.setdefault(_unpacked_name(file), file)
    if (folder / 'metadata.yaml').exists() and len(found) > 1:
        with suppress(InputError, KeyError, TypeError):  # It may be torn too.
            named = read_yaml(folder / 'metadata.yaml').data['rosbag2_bagfile_information']
            series = {_series(_unpacked_name(Path(name))) for name in named['relative_file_paths']}
            found = {name: f for name, f in found.items() if _series(name) in series} or found
    if not found:
        raise InputError(f'{folder} holds no .mcap or .db3 file; give the bag or its own folder')
    if len(set(map(_series, found))) > 1:
        raise InputError(f'{folder} holds several recordings; give one of: {listed(found)}')
    return [found[name] for name in sorted(found, key=lambda name: (len(name), name))]


def open_file(path: Path, cleanup: ExitStack) -> Storage:
    """Open one file, which `cleanup` closes."""
    if path.name != _unpacked_name(path):
        path = _unpack(path, Path(cleanup.enter_context(TemporaryDirectory())))
    if path.suffix == '.bag':
        return IndexedFile(cleanup.enter_context(import_extra('rosbags.rosbag1').Reader(path)))
    if path.suffix == '.db3':
        return SqliteFile(path, cleanup)
    if path.suffix != '.mcap':
        raise InputError('expected a folder, or a file that ends in .mcap, .db3, .zstd or .bag')
    reader = import_extra('rosbags.rosbag2').Reader(path)
    # It refuses a file that is cut off, or that has any one channel which it does not understand.
    with suppress(Exception):
        if cleanup.enter_context(reader).storage.chunks:
            return IndexedFile(reader)
    return McapScan(path)


def _unpacked_name(path: Path) -> str:
    return path.stem if path.suffix in ('.zstd', '.zst') else path.name


def _series(name: str) -> str:
    """What the files of one recording have in common: `drive.mcap` for `drive_12.mcap`."""
    return re.sub(r'_\d+(?=\.\w+$)', '', name)


def _unpack(path: Path, folder: Path) -> Path:
    unpacked = folder / _unpacked_name(path)
    with zstd().open(path) as source, unpacked.open('wb') as target, suppress(EOFError):
        while block := source.read1(_BLOCK):
            target.write(block)
    return unpacked
