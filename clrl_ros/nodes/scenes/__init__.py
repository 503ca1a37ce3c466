"""What `clrl run` puts beside the learner."""
