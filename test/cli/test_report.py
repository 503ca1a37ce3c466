import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from clrl_ros import Schema, Transition, make_learner
from clrl_ros.runs.run_folder import RunFolder

USEFUL, IDLE = '<b>$\\bad$&amp;', '<script>alert(1)</script>'
PROBE = """<iframe src="report.html" width="1200"></iframe><pre id="seen"></pre><script>
onload = () => {
  const page = frames[0].document, all = query => [...page.querySelectorAll(query)];
  seen.textContent = JSON.stringify({
    headings: all('h2, h3, h4').map(heading => heading.innerText),
    charts: all('svg').map(chart => chart.getBoundingClientRect().height),
    labels: all('svg text').map(label => label.textContent.trim()),
    cells: all('td').map(cell => cell.textContent.trim()),
    idle: all('.idle').map(line => line.innerText),
    foreign: all('script, b, i, img, link').length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
};</script>"""


def make_run(folder, seed):
    """A task whose answer is one sensor's value, with names that look like markup."""
    features = [f'{USEFUL}=0', f'{USEFUL}=1', IDLE]
    learner = make_learner('cl', Schema(features, ['<i>0', '<i>1']), seed, tau=0)
    run = RunFolder(folder, learner, '<img>')
    for answer, coin in np.random.default_rng(seed).integers(2, size=(400, 2)):
        bits = np.array([1 - answer, answer, coin], bool)
        action = learner.act(bits)
        transition = Transition(bits, action, float(action == answer), bits, terminated=True)
        learner.learn(transition)
        run.add(transition)
    run.close()
    learner.save(folder / 'checkpoint.npz')


def test_a_real_browser_shows_every_part_and_names_as_text(clrl, tmp_path):
    browser = next(filter(None, map(shutil.which, ('chromium', 'google-chrome'))), None)
    if browser is None:
        pytest.skip('needs chromium on PATH')
    for seed in range(2):
        make_run(tmp_path / 'seeds' / str(seed), seed)
    clrl('report seeds')
    Path('probe.html').write_text(PROBE)
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom
        --disable-background-networking --disable-component-update --allow-file-access-from-files"""
    flags += ' --no-sandbox' * (os.geteuid() == 0)
    profile, probe = f'--user-data-dir={tmp_path}/profile', (tmp_path / 'probe.html').as_uri()
    dom = subprocess.run(
        [browser, *flags.split(), profile, probe], capture_output=True, timeout=120
    )
    seen = json.loads(html.unescape(re.search('id="seen">(.*?)</pre>', dom.stdout.decode())[1]))
    assert seen['headings'] == [
        '<img>',
        'cl',
        'Relevance by context',
        'Relevance over time',
        'Sensors that never mattered',
        'Top rules',
    ]
    assert [height > 150 for height in seen['charts']] == [True, True]
    assert USEFUL in seen['labels']
    assert {f'{USEFUL}=1', '<i>1'} < set(seen['cells'])
    assert (seen['idle'], seen['foreign'], seen['overflow']) == ([IDLE], 0, 0)


def test_a_killed_run_with_a_torn_row_and_no_checkpoint_is_reported(clrl, tmp_path):
    make_run(tmp_path / 'run', 0)
    Path('run/checkpoint.npz').unlink()
    Path('run/relevance.csv').write_text('step,cont')
    with Path('run/episodes.csv').open('a') as file:
        file.write('401,40')
    clrl('report run -o page.html')
    page = Path('page.html').read_text()
    assert all(part in page for part in ('Return of an episode', 'No relevance', 'No rules'))


def test_a_run_that_has_just_begun_is_reported(clrl, tmp_path):
    RunFolder(tmp_path / 'run', make_learner('q', Schema(['bit'], ['go'])), 'demo')
    clrl('report run')
    assert 'No steps have been recorded yet' in Path('report.html').read_text()


def test_a_folder_with_no_run_is_refused(clrl):
    assert 'holds no run' in clrl('report .', code=2)
