"""Legged robots in MuJoCo: the hexapod, the Unitree Go2, or any URDF."""
