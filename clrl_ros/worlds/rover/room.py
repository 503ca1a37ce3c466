"""The rover's square room, with round pillars. Lengths are in metres."""

import numpy as np

from clrl_ros.protocol.transition import Floats

HALF_WIDTH = 2.0
PILLARS = 0.8 * np.array([[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]])
PILLAR_RADIUS = 0.15
_FREE = 0.4  # around a start or a goal


class Room:
    """`pillars` holds the (x, y) of each."""

    def __init__(self, pillars: Floats) -> None:
        self.pillars = pillars

    def clearance(self, position: Floats) -> float:
        """The distance to the nearest wall or pillar."""
        to_pillar = np.hypot(*(self.pillars - position).T).min(initial=np.inf) - PILLAR_RADIUS
        return float(min(to_pillar, HALF_WIDTH - np.abs(position).max()))

    def free_spot(self, random: np.random.Generator) -> Floats:
        """A random place with room around it."""
        while True:
            spot = random.uniform(-HALF_WIDTH, HALF_WIDTH, 2)
            if self.clearance(spot) > _FREE:
                return spot

    def ranges(self, position: Floats, angles: Floats) -> Floats:
        """How far it is to a wall or a pillar, in each of these directions."""
        rays = np.array([np.cos(angles), np.sin(angles)])
        with np.errstate(divide='ignore'):
            walls = ((np.copysign(HALF_WIDTH, rays) - position[:, None]) / rays).min(0)
        offsets = self.pillars - position
        along = offsets @ rays
        depths = PILLAR_RADIUS**2 - (offsets**2).sum(1)[:, None] + along**2
        pillars = np.where((depths > 0) & (along > 0), along - np.sqrt(np.abs(depths)), np.inf)
        return np.minimum(walls, pillars.min(0, initial=np.inf))
