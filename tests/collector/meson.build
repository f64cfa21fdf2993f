test('ring', executable('test-ring', 'test-ring.c', ring_sources, dependencies: base_dep),
     env: test_env, protocol: 'tap', suite: 'collector', timeout: 120)
test('find-cupti',
     executable('test-find-cupti', 'test-find-cupti.c', '../../collector/find-cupti.c',
                dependencies: support_dep),
     env: test_env, protocol: 'tap', suite: 'collector')

# Also for tests that import recording.py only to skip.
test_env.prepend('PYTHONPATH', meson.current_source_dir())

if not can_record
  subdir_done()
endif

fake_deps = [cupti_headers_dep, dependency('dl'), dependency('threads')]
# The driver is linked with it, and the injected library prefers a CUPTI that is already loaded.
fake_cupti = shared_library('cupti', 'fake-activity.c', 'fake-counters.c', 'fake-cupti.c',
                            soversion: '13', include_directories: src_include, dependencies: fake_deps)
fake_driver = shared_library('fake-driver', 'fake-driver.c',
                             link_with: fake_cupti, dependencies: fake_deps)
fake_program = executable('fake-program', 'fake-program.c', include_directories: src_include,
                          link_with: [fake_cupti, fake_driver], dependencies: fake_deps)
nvtx_program = executable('nvtx-program', 'nvtx-program.c', dependencies: fake_deps)
mpi_dep = dependency('ompi-c', required: false, include_type: 'system')
mpi_programs = []
if mpi_dep.found()
  mpi_programs += executable('mpi-program', 'mpi-program.c', link_with: [fake_cupti, fake_driver],
                             dependencies: [fake_deps, mpi_dep])
endif
dump_trace = executable('dump-trace', 'dump-trace.c', dependencies: query_dep)

# What a test needs in order to record the fake program.
recording_programs = [warpline, collector, inject, fake_program, dump_trace]

foreach name : ['counters', 'records', 'replay', 'survival']
  test(name, python, args: files('test_' + name + '.py'), env: test_env, protocol: 'tap',
       depends: [recording_programs, nvtx_program], suite: 'collector', timeout: 300)
endforeach
