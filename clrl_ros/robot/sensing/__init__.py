"""From messages to measures and detections."""
