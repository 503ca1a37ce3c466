"""The pixels of an `Image` or a `CompressedImage`. An `InputError` names what is wrong with one."""

import io
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clrl_ros import limits
from clrl_ros.errors import InputError, quoted, unknown

IMAGE_TYPES = ('sensor_msgs/msg/Image', 'sensor_msgs/msg/CompressedImage')
Plane = NDArray[Any]

_WORKING_PIXELS = 320 * 240
_INTERLEAVED = [order + bits for bits in ('8', '16') for order in ('rgb', 'bgr', 'rgba', 'bgra')]
_BAYER = [f'bayer_{order}8' for order in ('rggb', 'bggr', 'gbrg', 'grbg')]
_PACKED = {'yuv422': 'uyvy', 'uyvy': 'uyvy', 'yuv422_yuy2': 'yuyv', 'yuyv': 'yuyv'}
_PLANAR = {'nv12': 'uv', 'nv21': 'vu'}
_DEPTHS = {'16uc1': 'u2', 'mono16': 'u2', '32fc1': 'f4'}  # REP 118: millimetres, or metres
_DEPTH_HEADER = struct.Struct('<iff')  # of compressed_depth_image_transport


def color_planes(message: Any) -> tuple[str, list[Plane]]:
    """`rgb` or `yuv`, and those three planes of bytes, thinned out to about 320 x 240."""
    if hasattr(message, 'format'):
        picture = _decode(message.data, is_color=True)
        every = _thinning(*picture.shape[:2])
        return 'rgb', [picture[::every, ::every, channel] for channel in range(3)]
    encoding = message.encoding.lower()
    every = _thinning(message.height, message.width)
    if encoding in _INTERLEAVED:
        order = encoding.rstrip('168')
        size = 2 if encoding.endswith('16') else 1
        high_byte = 0 if message.is_bigendian else size - 1
        pixels = _pixels(message, len(order) * size)[::every, ::every, high_byte::size]
        return 'rgb', [pixels[..., order.index(channel)] for channel in 'rgb']
    every += every % 2  # These encodings give one colour to each 2 x 2 pixels, or to each pair.
    height, width = message.height // 2 * 2, message.width // 2 * 2
    if encoding not in (*_BAYER, *_PACKED, *_PLANAR):
        raise unknown('encoding', message.encoding, [*_INTERLEAVED, *_BAYER, *_PACKED, *_PLANAR])
    if not (height and width):
        raise InputError(f'a {encoding} image needs 2 x 2 pixels or more')
    if encoding in _BAYER:
        pixels = _pixels(message, 1)[:height, :width, 0]
        corners = (divmod(encoding[6:].index(channel), 2) for channel in 'rgb')
        return 'rgb', [pixels[row::every, column::every] for row, column in corners]
    if encoding in _PACKED:
        pixels = _pixels(message, 2)[::every, :width]
        places = (divmod(_PACKED[encoding].index(channel), 2) for channel in 'yuv')
        return 'yuv', [pixels[:, column::every, byte] for column, byte in places]
    pixels = _pixels(message, 1, message.height + height // 2)[:, :width, 0]
    chroma, order = pixels[message.height :: every // 2], _PLANAR[encoding]
    return 'yuv', [
        pixels[:height:every, ::every],
        *(chroma[:, order.index(c) :: every] for c in 'uv'),
    ]


def depth_plane(message: Any) -> tuple[Plane, float]:
    """The depths, and the metres that 1 stands for."""
    if hasattr(message, 'format'):
        if 'compressedDepth' not in message.format or 'rvl' in message.format:
            raise InputError(f'the format {quoted(message.format)} is not compressedDepth as PNG')
        plane = _decode(message.data[_DEPTH_HEADER.size :], is_color=False)
        if not message.format.startswith('32FC1'):
            return plane, 1e-3
        _, scale, offset = _DEPTH_HEADER.unpack(bytes(message.data[: _DEPTH_HEADER.size]))
        with np.errstate(all='ignore'):
            return np.where(plane == 0, np.nan, scale / (plane.astype(float) - offset)), 1.0
    if (code := _DEPTHS.get(message.encoding.lower())) is None:
        raise unknown('depth encoding', message.encoding, ['16UC1', 'mono16', '32FC1'])
    kind = np.dtype(('>' if message.is_bigendian else '<') + code)
    return _pixels(message, kind.itemsize).view(kind)[..., 0], 1e-3 if code == 'u2' else 1.0


def _thinning(height: int, width: int) -> int:
    return max(1, round((height * width / _WORKING_PIXELS) ** 0.5))


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= limits.PIXELS:
        raise InputError(f'the image has {width} x {height} pixels; the limit is {limits.PIXELS:,}')


def _pixels(message: Any, size: int, rows: int = 0) -> Plane:
    """The bytes by row, by column, and by their place in a pixel of `size` bytes."""
    width, step, rows = message.width, message.step, rows or message.height
    _check_size(width, message.height)
    if step < width * size:
        raise InputError(
            f'a step of {step} bytes is too short for {width} {message.encoding} pixels'
        )
    if len(message.data) < rows * step:
        raise InputError(f'the image is truncated: {len(message.data):,} bytes of {rows * step:,}')
    data = np.frombuffer(message.data, np.uint8, rows * step).reshape(rows, step)
    return data[:, : width * size].reshape(rows, width, size)


def _decode(data: Any, is_color: bool) -> Plane:
    from PIL import Image

    try:
        picture = Image.open(io.BytesIO(data), formats=['JPEG', 'PNG'])
        _check_size(*picture.size)
        is_grey = Image.getmodebands(picture.mode) < 3 and picture.mode != 'P'
        if is_grey == is_color:
            raise InputError('the image has no colours' if is_color else 'the image is no depths')
        if is_color:
            every = _thinning(*picture.size)
            picture.draft('RGB', (max(picture.width // every, 1), max(picture.height // every, 1)))
        return np.asarray(picture.convert('RGB') if is_color else picture)
    except InputError:
        raise
    except Image.UnidentifiedImageError:
        raise InputError('the image is neither a JPEG nor a PNG') from None
    except Exception as error:  # Each of Pillow's decoders has errors of its own.
        raise InputError(f'cannot decode the image: {error}') from error
