"""What worlds and learners say to each other: names, observations and transitions."""
