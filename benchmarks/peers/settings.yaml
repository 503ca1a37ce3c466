# What the comparison runs. `cap` is the most experience allowed, and `seeds` the number of seeds;
# 0 leaves a task out, unless --seeds is given.
#
# A peer's `candidates` are all the settings that were tried on a task, each as its changes to `base`,
# with the cap that it was tried under. The first did best, and the comparison uses it. A task with no
# candidates takes the chase's first. A learning_rate of [a, b, n] falls from a to b over n steps.
# Our own learners run with their defaults.

fitted_cl:
  title: '`fitted_cl`'
  tasks:
    chase: {cap: 15000, seeds: 10}
    chase_noise: {cap: 21000, seeds: 10}
    chase_distractors: {cap: 21000, seeds: 10}
    chase_offset: {cap: 21000, seeds: 10}
    chase_opaque: {cap: 75000, seeds: 10}
    chase_absolute: {cap: 30000, seeds: 10}
    tic_tac_toe: {cap: 3000, seeds: 10}
    taxi: {cap: 30000, seeds: 10}
    frozen_lake: {cap: 60000, seeds: 10}
    cart_pole: {cap: 90000, seeds: 10}
    hexapod_gait: {cap: 1800, seeds: 10}

dqn:
  title: DQN
  base:
    layers: [64]
    reward_scale: 0.1
    gamma: 0.9
    batch_size: 256
    train_freq: 1
    gradient_steps: 1
    target_update_interval: 250
    exploration_final_eps: 0.3
    exploration_steps: 5000
    learning_rate: [0.002, 0.0001, 30000]
    learning_starts: 1000
    buffer_size: 200000
    weight_decay: 0
  tasks:
    chase:
      cap: 150000
      seeds: 3
      candidates:
        - {cap: 70000}
        - {cap: 70000, gamma: 0.8, train_freq: 4, target_update_interval: 500, weight_decay: 1.0e-05}
        - {cap: 20000, gamma: 0.8, gradient_steps: 4, target_update_interval: 100, learning_rate: [0.001, 0.0001, 15000], weight_decay: 1.0e-05}
        - {cap: 70000, train_freq: 4, target_update_interval: 500, exploration_final_eps: 0.2, learning_rate: [0.005, 0.0002, 40000], n_steps: 3}
        - {cap: 70000, gamma: 0.8, batch_size: 512, train_freq: 2, exploration_final_eps: 0.4, learning_rate: [0.004, 0.0001, 35000]}
    chase_noise: {cap: 10000, seeds: 1}
    chase_distractors: {cap: 10000, seeds: 1}
    chase_offset: {cap: 10000, seeds: 1}
    chase_opaque: {cap: 20000, seeds: 1}
    chase_absolute: {cap: 10000, seeds: 1}
    tic_tac_toe:
      cap: 3000
      seeds: 1
      candidates:
        - {cap: 1000, reward_scale: 0.01, batch_size: 64, gradient_steps: 4, target_update_interval: 50, exploration_final_eps: 0.2, exploration_steps: 500, learning_rate: 0.003, learning_starts: 50}
        - {cap: 2000, reward_scale: 0.01, batch_size: 64, target_update_interval: 50, exploration_final_eps: 0.2, exploration_steps: 1000, learning_rate: 0.003, learning_starts: 50}
    taxi:
      cap: 30000
      seeds: 1
      candidates:
        - {cap: 25000, layers: [32], reward_scale: 1, batch_size: 128, train_freq: 2, target_update_interval: 50, exploration_steps: 8000, learning_rate: 0.005, learning_starts: 200}
        - {cap: 25000, batch_size: 128, target_update_interval: 100, exploration_final_eps: 0.1, exploration_steps: 2000, learning_rate: [0.005, 0.001, 20000], learning_starts: 200}
    frozen_lake:
      cap: 60000
      seeds: 1
      candidates:
        - {cap: 50000, reward_scale: 1, gamma: 0.99, train_freq: 2, target_update_interval: 50, exploration_final_eps: 0.2, exploration_steps: 15000, learning_rate: [0.002, 0.0003, 20000]}
        - {cap: 50000, reward_scale: 1, gamma: 0.99, train_freq: 4, exploration_final_eps: 0.2, exploration_steps: 25000, learning_rate: [0.002, 0.0003, 50000]}
    cart_pole:
      cap: 60000
      seeds: 1
      candidates:
        - {cap: 75000, gamma: 0.98, batch_size: 128, train_freq: 4, exploration_final_eps: 0.05, learning_rate: [0.003, 0.0005, 30000], n_steps: 5}
        - {cap: 15000, gamma: 0.98, batch_size: 128, target_update_interval: 100, exploration_final_eps: 0.05, exploration_steps: 2000, learning_rate: [0.002, 0.0003, 10000], learning_starts: 200, n_steps: 5}
    hexapod_gait:
      cap: 1800
      seeds: 1
      candidates:
        - {cap: 1500, reward_scale: 10, gamma: 0.5, batch_size: 64, target_update_interval: 50, exploration_final_eps: 0.2, exploration_steps: 500, learning_rate: 0.003, learning_starts: 50}
        - {cap: 1500, reward_scale: 10, gamma: 0.5, batch_size: 64, gradient_steps: 4, target_update_interval: 50, exploration_final_eps: 0.2, exploration_steps: 300, learning_rate: 0.003, learning_starts: 50}

ppo:
  title: PPO
  base:
    layers: [64]
    reward_scale: 0.1
    gamma: 0.9
    environments: 8
    n_steps: 64
    batch_size: 256
    n_epochs: 10
    learning_rate: 0.01
    gae_lambda: 0.5
    ent_coef: 0.02
  tasks:
    chase:
      cap: 300000
      seeds: 3
      candidates:
        - {cap: 250000, learning_rate: [0.015, 0.0005, 220000]}
        - {cap: 250000}
        - {cap: 200000, reward_scale: 1, gamma: 0.8, n_epochs: 4, learning_rate: [0.02, 0.002, 150000]}
        - {cap: 150000, gamma: 0.8, batch_size: 512, n_epochs: 20, learning_rate: [0.005, 0.001, 100000]}
        - {cap: 200000, learning_rate: [0.01, 0.0005, 140000], ent_coef: 0.01}
        - {cap: 200000, reward_scale: 1, batch_size: 512, learning_rate: [0.015, 0.001, 120000], gae_lambda: 0.2}
    chase_noise: {cap: 30000, seeds: 1}
    chase_distractors: {cap: 30000, seeds: 1}
    chase_offset: {cap: 30000, seeds: 1}
    chase_opaque: {cap: 30000, seeds: 1}
    chase_absolute: {cap: 30000, seeds: 1}
    tic_tac_toe:
      cap: 10000
      seeds: 1
      candidates:
        - {cap: 10000, reward_scale: 0.01, n_steps: 32, ent_coef: 0.1}
        - {cap: 10000, reward_scale: 0.01, n_steps: 16, batch_size: 128, learning_rate: 0.003, gae_lambda: 0.8}
    taxi:
      cap: 30000
      seeds: 1
      candidates:
        - {cap: 100000, gamma: 0.95, ent_coef: 0.05}
        - {cap: 100000, gamma: 0.95, learning_rate: 0.003, gae_lambda: 0.2, ent_coef: 0.1}
    frozen_lake:
      cap: 100000
      seeds: 1
      candidates:
        - {cap: 100000, reward_scale: 1, gamma: 0.99}
        - {cap: 100000, reward_scale: 1, gamma: 0.99, learning_rate: 0.003, gae_lambda: 0.8}
    cart_pole:
      cap: 75000
      seeds: 1
      candidates:
        - {cap: 75000, gamma: 0.98, n_steps: 32, n_epochs: 20, learning_rate: 0.001, gae_lambda: 0.8, ent_coef: 0}
        - {cap: 75000, gamma: 0.98, n_steps: 32, learning_rate: 0.004, gae_lambda: 0.8, ent_coef: 0}
    hexapod_gait:
      cap: 1800
      seeds: 1
      candidates:
        - {cap: 1500, reward_scale: 10, gamma: 0.5, environments: 1, batch_size: 64, n_epochs: 20, learning_rate: 0.003, ent_coef: 0.01, parts: [2, 2, 2, 2, 2, 2]}
        - {cap: 1500, reward_scale: 10, gamma: 0.5, environments: 1, n_steps: 128, batch_size: 64, n_epochs: 20, ent_coef: 0.03, parts: [2, 2, 2, 2, 2, 2]}

xcsf:
  title: XCSF
  base:
    gamma: 0.7
    epsilon: 0.5
    reward_scale: 0.1
    replays: 0
    pop_size: 1000
    beta: 0.05
    e0: 0.01
    nu: 5
    alpha: 0.1
    condition: {type: ternary, args: {bits: 1, p_dontcare: 0.85}}
    prediction: {type: constant}
    ea: {select_type: tournament, select_size: 0.4, theta_ea: 50}
  tasks:
    chase:
      cap: 100000
      seeds: 1
      candidates:
        - {cap: 60000, gamma: 0.8, pop_size: 200, e0: 0.05, condition: {type: ternary, args: {bits: 1, p_dontcare: 0.95}}, prediction: {type: nlms_linear, args: {eta: 0.03, evolve_eta: false}}, ea: {select_type: tournament, select_size: 0.4, theta_ea: 200}}
        - {cap: 30000}
        - {cap: 60000, gamma: 0.5, epsilon: 0.8, pop_size: 2000, beta: 0.02, e0: 0.05, condition: {type: ternary, args: {bits: 1, p_dontcare: 0.9}}, ea: {select_type: tournament, select_size: 0.4, theta_ea: 200}}
        - {cap: 20000, gamma: 0.8, replays: 4, pop_size: 200, e0: 0.05, condition: {type: ternary, args: {bits: 1, p_dontcare: 0.95}}, prediction: {type: rls_linear}, ea: {select_type: tournament, select_size: 0.4, theta_ea: 1000}}
        - {cap: 150000, pop_size: 400, beta: 0.005, condition: {type: ternary, args: {bits: 1, p_dontcare: 0.9}}, prediction: {type: nlms_linear, args: {eta: 0.03, evolve_eta: false}}, ea: {select_type: tournament, select_size: 0.4, theta_ea: 1000}}
    chase_noise: {cap: 15000, seeds: 0}
    chase_distractors: {cap: 15000, seeds: 0}
    chase_offset: {cap: 15000, seeds: 0}
    chase_opaque: {cap: 60000, seeds: 0}
    chase_absolute: {cap: 15000, seeds: 0}
    tic_tac_toe:
      cap: 3000
      seeds: 1
      candidates:
        - {cap: 2000, gamma: 0.9, reward_scale: 0.01, replays: 4, pop_size: 4000, beta: 0.8, condition: {type: ternary, args: {bits: 1, p_dontcare: 0}}, ea: {theta_ea: 1000000}}
        - {cap: 2000, gamma: 0.9, epsilon: 0.3, reward_scale: 0.01, pop_size: 2000, beta: 0.2, condition: {type: ternary, args: {bits: 1, p_dontcare: 0.5}}}
    taxi:
      cap: 12000
      seeds: 1
      candidates:
        - {cap: 25000, gamma: 0.95, epsilon: 0.1, reward_scale: 0.05, pop_size: 4000, beta: 0.8, condition: {type: ternary, args: {bits: 1, p_dontcare: 0}}, ea: {theta_ea: 1000000}}
    frozen_lake:
      cap: 60000
      seeds: 1
      candidates:
        - {cap: 50000, gamma: 0.99, epsilon: 0.4, reward_scale: 1, beta: 0.1, condition: {type: ternary, args: {bits: 1, p_dontcare: 0}}, ea: {theta_ea: 1000000}}
    cart_pole:
      cap: 60000
      seeds: 0
      candidates:
        - {cap: 40000, gamma: 0.95, epsilon: 0.2, reward_scale: 0.05, pop_size: 200, condition: {type: ternary, args: {bits: 1, p_dontcare: 0.95}}, prediction: {type: nlms_linear, args: {eta: 0.1, evolve_eta: false}}}
        - {cap: 40000, gamma: 0.95, epsilon: 0.2, reward_scale: 0.05, beta: 0.1, condition: {type: ternary, args: {bits: 1, p_dontcare: 0.8}}}
    hexapod_gait:
      cap: 1800
      seeds: 0
      candidates:
        - {cap: 1500, gamma: 0.5, reward_scale: 10, replays: 4, pop_size: 2000, beta: 0.2, condition: {type: ternary, args: {bits: 1, p_dontcare: 0.7}}}

biased_q:
  title: '`biased_q`'
  tasks:
    chase: {cap: 100000, seeds: 5}
    chase_noise: {cap: 15000, seeds: 1}
    chase_distractors: {cap: 15000, seeds: 1}
    chase_offset: {cap: 30000, seeds: 1}
    chase_opaque: {cap: 30000, seeds: 1}
    chase_absolute: {cap: 30000, seeds: 1}
    tic_tac_toe: {cap: 3000, seeds: 1}
    taxi: {cap: 30000, seeds: 1}
    frozen_lake: {cap: 60000, seeds: 1}
    cart_pole: {cap: 60000, seeds: 1}
    hexapod_gait: {cap: 1800, seeds: 1}

q:
  title: '`q`'
  tasks:
    chase: {cap: 800000, seeds: 1}
    chase_noise: {cap: 15000, seeds: 1}
    chase_distractors: {cap: 15000, seeds: 1}
    chase_offset: {cap: 30000, seeds: 1}
    chase_opaque: {cap: 30000, seeds: 1}
    chase_absolute: {cap: 30000, seeds: 1}
    tic_tac_toe: {cap: 3000, seeds: 1}
    taxi: {cap: 30000, seeds: 1}
    frozen_lake: {cap: 60000, seeds: 1}
    cart_pole: {cap: 60000, seeds: 1}
    hexapod_gait: {cap: 1800, seeds: 1}

cl:
  title: '`cl`'
  tasks:
    chase: {cap: 50000, seeds: 1}
    chase_noise: {cap: 15000, seeds: 1}
    chase_distractors: {cap: 15000, seeds: 1}
    chase_offset: {cap: 15000, seeds: 1}
    chase_opaque: {cap: 30000, seeds: 1}
    chase_absolute: {cap: 15000, seeds: 1}
    tic_tac_toe: {cap: 3000, seeds: 1}
    taxi: {cap: 20000, seeds: 1}
    frozen_lake: {cap: 40000, seeds: 1}
    cart_pole: {cap: 40000, seeds: 1}
    hexapod_gait: {cap: 1800, seeds: 1}
