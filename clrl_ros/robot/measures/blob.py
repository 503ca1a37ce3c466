"""`blob`: the largest patch of one colour in a camera's image."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from clrl_ros.errors import InputError, unknown
from clrl_ros.protocol.transition import Bits
from clrl_ros.robot.file.json_schema import list_of, mapping, text_or, within
from clrl_ros.robot.file.measure_entry import MeasureEntry
from clrl_ros.robot.sensing.images import IMAGE_TYPES, Plane, color_planes
from clrl_ros.robot.sensing.measure import ABSENT, Measure, Measured
from clrl_ros.robot.sensing.sample import Sample

_HUES = {
    'red': (340, 15),
    'orange': (15, 40),
    'yellow': (40, 70),
    'green': (70, 165),
    'cyan': (165, 195),
    'blue': (195, 260),
    'purple': (260, 300),
    'pink': (300, 340),
}
_HUE_RANGE = list_of(within(0, 360), minItems=2, maxItems=2)
_LEAST_SIZE = 0.0002  # 61 pixels of 640 x 480
_FROM_YUV = np.array([[1.164, 0, 1.596], [1.164, -0.392, -0.813], [1.164, 2.017, 0]])  # BT.601


class ColorRange(NamedTuple):
    """The hues from one to the other, in degrees, and the least saturation and value of HSV."""

    hue: tuple[float, float]
    saturation: float = 0.4
    value: float = 0.2


@dataclass(frozen=True)
class Blob(Measure):
    """`x` runs from -1 at the left to 1, `y` from -1 at the top, and `size` is a share."""

    quantity: str
    color: ColorRange
    min_size: float = _LEAST_SIZE

    keys = {
        'blob': {'enum': ['x', 'y', 'size', 'seen']},
        'color': text_or(
            mapping('hue', hue=_HUE_RANGE, saturation=within(0, 1), value=within(0, 1))
        ),
        'min_size': within(0, 1),
    }
    may_be_absent = True

    @classmethod
    def parse(cls, entry: MeasureEntry) -> Measure:
        entry.require_type('blob', *IMAGE_TYPES)
        color = entry.values.get('color')
        with entry.at('color'):
            if color is None:
                raise InputError('a blob needs a color, such as red or {hue: [340, 15]}')
            if isinstance(color, str):
                if color.lower() not in _HUES:
                    raise unknown('color', color, [*_HUES, '{hue: [from, to]}'])
                color = {'hue': _HUES[color.lower()]}
            if color['hue'][0] == color['hue'][1]:
                raise InputError('the range of hues has no width')
        chosen = ColorRange(**{**color, 'hue': tuple(color['hue'])})
        return cls(entry.values['blob'], chosen, entry.values.get('min_size', _LEAST_SIZE))

    @property
    def value_type(self) -> str:
        return 'bool' if self.quantity == 'seen' else 'float64'

    def read(self, sample: Sample) -> Measured:
        """Absent while no patch is as large as `min_size`."""
        patch = sample.shared(_largest_patch, self.color)
        is_seen = patch is not None and patch['size'] >= self.min_size
        if self.quantity == 'seen':
            return float(is_seen)
        return patch[self.quantity] if patch and is_seen else ABSENT


def _codes(sample: Sample) -> tuple[str, Plane]:
    """Each pixel as one number, from the highest six bits of its three planes."""
    space, planes = color_planes(sample.message)
    codes: Plane = np.zeros(planes[0].shape, np.uint32)
    for plane in planes:
        codes <<= 6
        codes |= plane >> 2
    return space, codes


@lru_cache(maxsize=64)
def _members(color: ColorRange, space: str) -> Bits:
    """Whether the pixel of each code has the colour."""
    levels = np.indices((64, 64, 64), np.float32).reshape(3, -1) * 4 + 1.5
    if space == 'yuv':
        levels = np.clip(_FROM_YUV @ (levels - np.array([[16], [128], [128]])), 0, 255)
    red, green, blue = levels
    most, spread = levels.max(0), np.ptp(levels, axis=0) + 1e-6
    sixths: Any = np.select(
        [most == red, most == green],
        [(green - blue) / spread, 2 + (blue - red) / spread],
        4 + (red - green) / spread,
    )
    start, end = color.hue
    has_hue = (60 * sixths - start) % 360 <= ((end - start) % 360 or 360)
    members: Bits = has_hue & (spread >= color.saturation * most) & (most >= 255 * color.value)
    return members


def _largest_patch(sample: Sample, color: ColorRange) -> dict[str, float] | None:
    from scipy import ndimage

    space, codes = sample.shared(_codes)
    mask = _members(color, space).take(codes)
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    if not len(rows):
        return None
    mask = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    labels, count = ndimage.label(mask)
    if count > 1:
        mask = labels == np.bincount(labels[mask]).argmax()
    by_row, by_column = mask.sum(1, np.int32), mask.sum(0, np.int32)
    area = int(by_row.sum())
    row = rows[0] + by_row @ np.arange(len(by_row)) / area
    column = columns[0] + by_column @ np.arange(len(by_column)) / area
    height, width = codes.shape
    x, y = (2 * column + 1) / width - 1, (2 * row + 1) / height - 1
    return {'x': float(x), 'y': float(y), 'size': area / codes.size}
