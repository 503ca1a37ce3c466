import pytest

from clrl_ros.cli.main import main


@pytest.fixture
def clrl(capsys, tmp_path, monkeypatch):
    """Run a command line in `tmp_path`, expect an exit code, and return the output or the error."""
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        returned = main(line.split())
        out, err = capsys.readouterr()
        assert returned == code, err
        return err if code == 2 else out

    return run
