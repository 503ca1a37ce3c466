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
from clrl_ros.protocol.logged_step import EXPLORING, TRIAL, LoggedStep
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
    for step, (answer, coin) in enumerate(np.random.default_rng(seed).integers(2, size=(400, 2))):
        bits = np.array([1 - answer, answer, coin], bool)
        is_trial = step % 10 == 9
        action = learner.act(bits, explore=not is_trial)
        transition = Transition(bits, action, float(action == answer), bits, terminated=True)
        learner.learn(transition)
        result = 'success' if action == answer else 'failure'
        run.add(LoggedStep(transition, TRIAL if is_trial else EXPLORING, result=result))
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
        'How well it works',
        'Things to check',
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


def test_it_gives_the_frozen_score_and_the_mistakes_and_no_flat_chart(clrl, tmp_path):
    make_run(tmp_path / 'run', 0)
    clrl('report run')
    page = Path('report.html').read_text()
    assert 'frozen policy, 20 episodes: success 100% (84% to 100%)' in page
    assert f'Can be dropped: {html.escape(IDLE)}.' in page
    assert '>Share of successes</text>' in page
    assert '>Steps of an episode</text>' not in page and 'Steps of an episode: always 1.' in page


def test_a_run_folder_of_the_first_release_is_reported(clrl, tmp_path):
    make_run(tmp_path / 'run', 0)
    Path('run/steps.bin').unlink()
    episodes, description = Path('run/episodes.csv'), Path('run/run.json')
    episodes.write_text(re.sub(r'(,\w+){2}\n', '\n', episodes.read_text()))
    description.write_text(description.read_text().replace('"guards"', '"other"'))
    clrl('report run')
    assert 'frozen policy: not measured yet' in Path('report.html').read_text()
    assert 'holds no single steps' in clrl('explain run --step 1', code=2)


def test_a_run_that_has_just_begun_is_reported(clrl, tmp_path):
    RunFolder(tmp_path / 'run', make_learner('q', Schema(['bit'], ['go'])), 'demo')
    clrl('report run')
    assert 'No steps have been recorded yet' in Path('report.html').read_text()


def test_a_folder_with_no_run_is_refused(clrl):
    assert 'holds no run' in clrl('report .', code=2)
