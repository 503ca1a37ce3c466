# The settings of each peer on each row that it runs on.
# [a, b, n] falls from a to b over n steps. "Zoo" marks the published settings of RL Baselines3 Zoo 2.9.

dqn:
  rover: &robot {layers: [64, 64], gamma: 0.95, n_steps: 3, batch_size: 64, train_freq: 1, gradient_steps: 2, learning_rate: 0.001, learning_starts: 100, target_update_interval: 50, exploration_steps: 1000, exploration_final_eps: 0.05, reward_scale: 0.4}
  go2: {<<: *robot, reward_scale: 5}
  hexapod: {layers: [64], gamma: 0.5, batch_size: 64, train_freq: 1, learning_rate: 0.003, learning_starts: 50, target_update_interval: 50, exploration_steps: 500, exploration_final_eps: 0.2, reward_scale: 10}
  chase: &chase {layers: [64], gamma: 0.9, batch_size: 256, train_freq: 1, learning_rate: [0.002, 0.0001, 30000], learning_starts: 1000, target_update_interval: 250, exploration_steps: 5000, exploration_final_eps: 0.3, reward_scale: 0.1, buffer_size: 240000}
  chase_coins: *chase
  chase_distractors: *chase
  chase_offset: *chase
  chase_absolute: *chase
  chase_late: *chase
  chase_later: *chase
  chase_flipped: *chase
  cue: {<<: *robot, reward_scale: 1}
  multiplexer: {layers: [128], batch_size: 128, train_freq: 2, learning_rate: 0.005, learning_starts: 100, exploration_steps: 1, exploration_final_eps: 1.0}
  tic_tac_toe: {<<: *chase, reward_scale: 0.01, batch_size: 64, gradient_steps: 4, target_update_interval: 50, exploration_final_eps: 0.2, exploration_steps: 500, learning_rate: 0.003, learning_starts: 50}
  taxi: {<<: *chase, layers: [32], reward_scale: 1, batch_size: 128, train_freq: 2, target_update_interval: 50, exploration_steps: 8000, learning_rate: 0.005, learning_starts: 200}
  frozen_lake: {<<: *chase, reward_scale: 1, gamma: 0.99, train_freq: 2, target_update_interval: 50, exploration_final_eps: 0.2, exploration_steps: 15000, learning_rate: [0.002, 0.0003, 20000]}
  # Zoo
  cart_pole: {layers: [256, 256], learning_rate: 0.0023, batch_size: 64, buffer_size: 100000, learning_starts: 1000, gamma: 0.99, target_update_interval: 10, train_freq: 256, gradient_steps: 128, exploration_steps: 8000, exploration_final_eps: 0.04}
  acrobot: &zoo {layers: [256, 256], learning_rate: 0.00063, batch_size: 128, buffer_size: 50000, learning_starts: 0, gamma: 0.99, target_update_interval: 250, train_freq: 4, gradient_steps: -1, exploration_steps: 12000, exploration_final_eps: 0.1}
  mountain_car: {layers: [256, 256], learning_rate: 0.004, batch_size: 128, buffer_size: 10000, learning_starts: 1000, gamma: 0.98, target_update_interval: 600, train_freq: 16, gradient_steps: 8, exploration_steps: 24000, exploration_final_eps: 0.07}
  lunar_lander: *zoo

ppo:
  # Zoo. Empty-Random-6x6 takes the settings of Empty-Random-5x5.
  empty_room: &minigrid {layers: [64, 64], normalize: true, n_envs: 8, n_steps: 128, batch_size: 64, gae_lambda: 0.95, gamma: 0.99, n_epochs: 10, learning_rate: 0.00025}
  door_key: *minigrid
  cart_pole: {layers: [64, 64], n_envs: 8, n_steps: 32, batch_size: 256, gae_lambda: 0.8, gamma: 0.98, n_epochs: 20, learning_rate: [0.001, 0, 100000], clip_range: [0.2, 0, 100000]}
  acrobot: {layers: [64, 64], normalize: true, n_envs: 16, n_steps: 256, gae_lambda: 0.94, gamma: 0.99, n_epochs: 4}
  mountain_car: {layers: [64, 64], normalize: true, n_envs: 16, n_steps: 16, gae_lambda: 0.98, gamma: 0.99, n_epochs: 4}
  lunar_lander: {layers: [64, 64], n_envs: 16, n_steps: 1024, batch_size: 64, gae_lambda: 0.98, gamma: 0.999, n_epochs: 4, ent_coef: 0.01}

r_max:
  cue: {best_value: 1.1, worst_value: -1}
  tic_tac_toe: {best_value: 100, worst_value: -100, gamma: 1}
  taxi: {best_value: 20, worst_value: -100}
  frozen_lake: {best_value: 1.1, worst_value: -1, gamma: 0.997, bonus: 0.1, plan_every: 50}
  empty_room: {best_value: 1.1, worst_value: -1, gamma: 0.9}
  door_key: {best_value: 1.1, worst_value: -1, gamma: 0.9, bonus: 0.01, plan_every: 5}

policy_search:
  cart_pole: {degree: 1, horizon: 200}
  acrobot: {degree: 1, horizon: 200}
  mountain_car: {degree: 3, horizon: 200}

pair_model:
  go2: {length: 5, noise: 0.7, optimism: 1.5}
  hexapod: {length: 3, noise: 0.7, optimism: 3}

xcsf:
  multiplexer: {gamma: 0, epsilon: 1, pop_size: 2000, beta: 0.2, e0: 0.01, nu: 5, alpha: 0.1, replays: 4, condition: {type: ternary, args: {bits: 1, p_dontcare: 0.5}}, prediction: {type: constant}, ea: {select_type: tournament, select_size: 0.4, theta_ea: 25, subsumption: true}}
