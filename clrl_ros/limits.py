"""The largest inputs that are accepted. Anything larger is refused before it is processed."""

FEATURES = 20_000
READINGS = 1_000
ACTIONS = 4_096
MEASURED = 1_000  # Numbers that are stored with a step, so that it can be scored again.
STORED_NUMBERS = 128  # Of those, the ones behind a robot file's thresholds.
PAST_STEPS = 6  # Of an episode, that a learner is shown. Older ones are left out.
NAME_LENGTH = 256
CHECKPOINT_BYTES = 1 << 30
YAML_BYTES = 1 << 20
YAML_DEPTH = 32
YAML_VALUES = 200_000  # With aliases expanded.
COMMAND_VALUES = 2_000_000  # In the messages of all a robot's actions, with parts multiplied out.
MESSAGE_LENGTH = 1 << 23  # Characters in a schema, an observation or an action.
REWARD = 1e15  # In magnitude, so that sums of squares stay finite.
PIXELS = 1 << 25  # In a camera's image; 8K has fewer.
POINTS = 1 << 23  # In a point cloud.
SWEEP_CELLS = 100_000
