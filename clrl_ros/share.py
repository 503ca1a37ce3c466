"""Where the files of config/ are: in a checkout, or installed by pip or colcon."""

from pathlib import Path


def config_file(name: str) -> Path:
    """The path of a file that ships in config/."""
    root = Path(__file__).resolve().parents[1]
    if (root / 'package.xml').exists():
        return root / 'config' / name
    installed = (prefix / 'share' / 'clrl_ros' / 'config' for prefix in (root, *root.parents))
    return next(folder for folder in installed if folder.is_dir()) / name
