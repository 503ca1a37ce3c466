"""Small animated GIFs from Matplotlib figures."""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image


def frame_of(canvas: FigureCanvasAgg) -> Image.Image:
    canvas.draw()
    return Image.fromarray(np.array(canvas.buffer_rgba())).convert('RGB')


def save_animation(frames: list[Image.Image], seconds_a_frame: float, path: Path) -> None:
    palette = Image.fromarray(np.vstack(frames[::5])).quantize(32, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=1000 * seconds_a_frame, loop=0)
