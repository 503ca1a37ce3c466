# clrl sweep config/sweep.yaml
# How many steps does biased_q need to come within 10% of the greedy chaser?
tasks:
  - chase
algorithms:
  - {algorithm: biased_q, omega: [0.2, 0.3]}
seeds: 10
steps: 100000
goal: {figure: mean_steps, at_most: 14.78}
tests: {first: 5000}
