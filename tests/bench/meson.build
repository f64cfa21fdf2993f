synthetic_dep = declare_dependency(
  link_with: static_library('wpl-synthetic', 'synthetic.c', dependencies: support_dep),
  dependencies: support_dep,
)
make_synthetic = executable('make-synthetic', 'make-synthetic.c', dependencies: synthetic_dep)

benchmark('store', python, env: test_env, timeout: 900,
          args: [files('store.py'), warpline, make_synthetic, files('../fixtures/bench/pytorch.warp')])
benchmark('import-pytorch', python, args: [files('import_pytorch.py'), warpline], env: test_env,
          timeout: 600)
benchmark('import-pytorch-2gb', python,
          args: [files('import_pytorch.py'), warpline, '--megabytes', '2000'], env: test_env,
          timeout: 1200)
benchmark('inspect', executable('bench-inspect', 'bench-inspect.c',
                                dependencies: [synthetic_dep, analysis_dep]), timeout: 600)
if can_record
  benchmark('summary-after-exit', python, env: test_env, depends: recording_programs,
            args: [files('summary_after_exit.py'), warpline.full_path(), fake_program.full_path()])
endif
benchmark('import-nvprof', python, args: [files('import_nvprof.py'), warpline], env: test_env,
          timeout: 600)
benchmark('import-nvprof-50m', python,
          args: [files('import_nvprof.py'), warpline, '--events', '50000000'], env: test_env,
          timeout: 1800)
benchmark('ranks', python, env: test_env, timeout: 1200,
          args: [files('ranks.py'), warpline,
                 executable('make-ranks', 'make-ranks.c', dependencies: support_dep)])

if is_variable('warpline_gui')
  bench_timeline = executable('bench-timeline', 'bench-timeline.c', dependencies: ui_dep)
  benchmark('timeline', python, args: [files('timeline.py'), bench_timeline, make_synthetic],
            env: test_env, timeout: 900)
endif
