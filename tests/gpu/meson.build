if not can_record
  subdir_done()
endif

# Compiling CUDA is slow, so these are built only where there is a GPU, or for tests/gpu/pack.
gpu_programs = [
  shared_module('cupti-alone', 'cupti-alone.c', '../../collector/find-cupti.c',
                include_directories: src_include, dependencies: fake_deps),
  shared_module('spy-cupti', 'spy-cupti.c', include_directories: src_include, dependencies: fake_deps),
]
if nvcc.found()
  gpu_programs += [example_program, faults_program]
  foreach name : ['endings', 'load', 'textbook', 'work']
    gpu_programs += custom_target(name, input: 'programs' / name + '.cu', output: name,
                                  depend_files: 'programs/common.cuh', command: nvcc_command)
  endforeach
  if mpi_dep.found()
    mpi_flags = ['-I' + mpi_dep.get_variable('includedir'), '-L' + mpi_dep.get_variable('libdir')]
    gpu_programs += custom_target('ranks', input: 'programs/ranks.cu', output: 'ranks',
                                  depend_files: 'programs/common.cuh',
                                  command: nvcc_command + mpi_flags + ['-lmpi'])
  endif
endif
alias_target('gpu-programs', gpu_programs, dump_trace)
has_gpu = fs.exists('/dev/nvidiactl') or fs.exists('/dev/dxg')
gpu_depends = recording_programs + (has_gpu ? gpu_programs : [])

foreach name : ['cuda', 'endings', 'frameworks', 'nvprof', 'ranks']
  test(name, python, args: files('test_' + name + '.py'), env: test_env, protocol: 'tap',
       depends: gpu_depends, suite: 'gpu', timeout: 900)
endforeach
foreach name : ['overhead', 'scale']
  benchmark('recording-' + name, python, args: files('bench_' + name + '.py'), env: test_env,
            depends: gpu_depends, timeout: 900)
endforeach
test('counters', python, args: files('check_counters.py'), env: test_env, protocol: 'tap',
     depends: gpu_depends, suite: 'gpu', is_parallel: false, timeout: 900)
benchmark('counters', python, args: files('bench_counters.py'), env: test_env,
          depends: gpu_depends, timeout: 900)
