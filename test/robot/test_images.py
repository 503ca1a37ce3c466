"""Colour blobs and depths, in every encoding, and images that are damaged."""

import io
import struct
from math import inf, isnan, nan

import numpy as np
import pytest
from PIL import Image
from robot_files import message, write_robot

from clrl_ros.errors import InputError
from clrl_ros.robot.file.robot_file import load_robot
from clrl_ros.robot.measures.blob import Blob, ColorRange
from clrl_ros.robot.measures.region import RegionDepth
from clrl_ros.robot.sensing.sample import Sample, Sensor
from clrl_ros.robot.task import RobotTask

RED = ColorRange((340, 15))
ENCODINGS = 'rgb8 bgr8 rgba8 bgra8 rgb16 bayer_rggb8 bayer_gbrg8 yuv422 yuv422_yuy2 nv12 nv21'
ENCODINGS = [*ENCODINGS.split(), 'JPEG', 'PNG']


def scene(height=480, width=640):
    """A red square right of the middle and above it, a smaller red one, and a larger blue one."""
    picture = np.full((height, width, 3), 120, np.uint8)
    rows, columns = height // 8, width // 8
    picture[rows : 3 * rows, 5 * columns : 7 * columns] = 200, 30, 40
    picture[6 * rows : 7 * rows, :columns] = 200, 30, 40
    picture[4 * rows :, 2 * columns : 5 * columns] = 30, 40, 200
    return picture


def raw(pixels, encoding, padding=3, height=None, is_bigendian=0):
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, [(0, 0), (0, padding)])
    size = {'height': height or len(pixels), 'width': pixels.shape[1], 'step': rows.shape[1]}
    return message(encoding=encoding, is_bigendian=is_bigendian, data=rows.tobytes(), **size)


def compressed(pixels, kind, text=None, before=b''):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return message(format=text or kind.lower(), data=before + file.getvalue())


def encoded(picture, encoding):
    if encoding in ('JPEG', 'PNG'):
        return compressed(picture, encoding)
    planes = dict(zip('rgb', picture.transpose(2, 0, 1)), a=picture[..., 0] * 0)
    if encoding[:3] in ('rgb', 'bgr'):
        pixels = np.dstack([planes[name] for name in encoding.rstrip('168')])
        return raw(pixels.astype('<u2') * 256 if encoding.endswith('16') else pixels, encoding)
    if encoding.startswith('bayer'):
        mosaic = np.empty(picture.shape[:2], np.uint8)
        for (row, column), name in zip(np.ndindex(2, 2), encoding[6:]):
            mosaic[row::2, column::2] = planes[name][row::2, column::2]
        return raw(mosaic, encoding)
    y, u, v = np.array(Image.fromarray(picture).convert('YCbCr')).transpose(2, 0, 1)
    chroma = np.empty_like(y)
    chroma[:, ::2], chroma[:, 1::2] = (
        c[:, ::2] for c in ((v, u) if encoding == 'nv21' else (u, v))
    )
    if encoding.startswith('nv'):
        return raw(np.vstack([y, chroma[::2]]), encoding, height=len(y))
    return raw(np.dstack([chroma, y] if encoding == 'yuv422' else [y, chroma]), encoding)


@pytest.mark.parametrize('size', [(48, 64), (480, 640)])
@pytest.mark.parametrize('encoding', ENCODINGS)
def test_the_largest_patch_is_found_in_every_encoding(encoding, size):
    sample = Sample(encoded(scene(*size), encoding))
    found = [Blob(name, RED).read(sample) for name in ('x', 'y', 'size', 'seen')]
    assert found == pytest.approx([0.5, -0.5, 1 / 16, 1], abs=0.015)


def test_not_seen_is_a_state_of_its_own(tmp_path):
    camera = {'topic': 'camera', 'type': 'sensor_msgs/Image', 'color': 'red'}
    features = {
        'ball.side': {**camera, 'blob': 'x', 'bins': [0], 'labels': ['left', 'right']},
        'ball.far': {**camera, 'blob': 'size', 'below': 0.5},
        'ball.seen': {**camera, 'blob': 'seen'},
        'ball.y': {**camera, 'blob': 'y'},
    }
    reward = [{**camera, 'blob': 'size', 'scale': 16}]
    task = RobotTask(load_robot(write_robot(tmp_path, features=features, reward=reward)))
    schema, outcomes = task.robot.schema, []
    for now, picture in enumerate([scene(), scene() * 0]):
        task.apply(0, now)
        task.receive('camera', raw(picture, 'rgb8'), now + 0.1)
        outcomes.append(task.observe())
    seen, unseen = outcomes
    assert schema.active(seen.features) == ['ball.side=right', 'ball.far', 'ball.seen']
    assert schema.active(unseen.features) == ['ball.side=unseen']
    assert (seen.features[-1], seen.reward, unseen.reward) == (-0.5, 1, 0)
    assert isnan(unseen.features[-1])


def test_a_speck_is_not_seen():
    picture = scene() * 0
    picture[100:104, 100:104] = 200, 0, 0
    sample = Sample(raw(picture, 'rgb8'))
    assert (Blob('seen', RED).read(sample), Blob('seen', RED, 0).read(sample)) == (0, 1)


def cut(image):
    image.data = image.data[: len(image.data) * 3 // 4]
    return image


@pytest.mark.parametrize(
    ('image', 'cause'),
    [
        (lambda: raw(scene()[..., 0], 'mono8'), "unknown encoding 'mono8'; expected one of: rgb8"),
        (lambda: raw(scene(), 'rgba8'), 'step of 1923 bytes is too short'),
        (lambda: cut(raw(scene(), 'rgb8')), 'truncated'),
        (lambda: cut(encoded(scene(), 'JPEG')), 'truncated'),
        (lambda: compressed(scene()[..., 0], 'PNG'), 'no colours'),
        (lambda: message(format='h264', data=b'\0\0\1'), 'neither a JPEG nor a PNG'),
        (
            lambda: message(encoding='rgb8', width=10**5, height=10**5, step=0, is_bigendian=0),
            'limit',
        ),
    ],
)
def test_a_bad_image_is_named(image, cause):
    with pytest.raises(InputError, match=cause):
        Blob('x', RED).read(Sample(image()))


def depth_images():
    metres = np.full((48, 64), 3.0, np.float32)
    metres[10, 5], metres[10, 60], metres[40, 60], metres[11, 60] = 0.5, 1.25, 0.75, nan
    millimetres = (1000 * np.nan_to_num(metres)).astype(np.uint16)
    inverse = np.nan_to_num(10100 / metres - 1009).astype(np.uint16)
    return [
        raw(metres, '32FC1'),
        raw(millimetres, '16UC1'),
        raw(millimetres.astype('>u2'), 'mono16', is_bigendian=1),
        compressed(millimetres, 'PNG', '16UC1; compressedDepth png', bytes(12)),
        compressed(inverse, 'PNG', '32FC1; compressedDepth', struct.pack('<iff', 0, 10100, -1009)),
    ]


@pytest.mark.parametrize('index', range(5))
def test_the_nearest_valid_depth_of_a_region_is_in_metres(index):
    sample = Sample(depth_images()[index])
    assert RegionDepth((0, 1), (-1, 0)).read(sample) == pytest.approx(1.25, abs=1e-3)
    assert RegionDepth().read(sample) == pytest.approx(0.5, abs=1e-3)


def test_a_region_with_no_valid_depth_is_not_clear_unless_the_file_says_so():
    blind = raw(np.zeros((4, 4), np.uint16), '16UC1')
    with pytest.raises(InputError, match='no valid depth'):
        RegionDepth().read(Sample(blind))
    assert RegionDepth().read(Sample(blind, Sensor(zero_is_clear=True))) == inf
    assert RegionDepth().read(Sample(raw(np.float32([[-inf, 2]]), '32FC1'))) == -inf


@pytest.mark.parametrize('seed', range(4))
def test_any_damaged_image_gives_a_value_in_range_or_an_error(seed):
    rng, read = np.random.default_rng(seed), 0
    originals = [encoded(scene(16, 24), encoding) for encoding in ENCODINGS] + depth_images()
    for _ in range(150):
        fields = dict(vars(originals[rng.integers(len(originals))]))
        data = np.frombuffer(fields['data'], np.uint8).copy()
        data[rng.integers(len(data), size=rng.integers(4))] = rng.integers(256)
        fields['data'] = data[: rng.integers(len(data))] if rng.random() < 0.2 else data
        for name in {'width', 'height', 'step'} & fields.keys() if rng.random() < 0.6 else ():
            fields[name] = int(rng.choice([fields[name], fields[name], 0, 1, 3, 15, 2**32 - 1]))
        for measure in (Blob('x', RED), RegionDepth((0.9, 1))):
            try:
                value = measure.read(Sample(message(**fields)))
            except InputError:
                continue
            read += 1
            assert not abs(value) > 1 if isinstance(measure, Blob) else value > 0 or value == -inf
    assert read > 20
