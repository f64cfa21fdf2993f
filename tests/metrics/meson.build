occupancy_oracle = '/usr/local/cuda/include/cuda_occupancy.h'
test('occupancy',
  executable('test-occupancy', 'test-occupancy.c',
    c_args: fs.exists(occupancy_oracle)
      ? ['-DHAVE_CUDA_OCCUPANCY', '-isystem', fs.parent(occupancy_oracle)] : [],
    dependencies: metrics_dep,
  ),
  env: test_env, protocol: 'tap', suite: 'metrics',
)
test('formula', executable('test-formula', 'test-formula.c', dependencies: metrics_dep),
     env: test_env, protocol: 'tap', suite: 'metrics')
test('catalogue', python, args: files('test_catalogue.py'), depends: [warpline, collector],
     env: test_env, protocol: 'tap', suite: 'metrics', timeout: 300)
