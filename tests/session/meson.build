foreach name : ['settings', 'sessions']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: session_dep),
       env: test_env, protocol: 'tap', suite: 'session')
endforeach

# The rest record, which takes the injected library.
if not can_record
  subdir_done()
endif

subdir('driver')
needs_library = executable('needs-library', 'needs-library.c',
                           link_with: shared_library('marker', 'marker-library.c'))
recording_programs = [test_programs, collector, inject, fake_driver, needs_library]

test('run', executable('test-run', 'test-run.c', dependencies: [session_dep, store_dep]),
     env: test_env, protocol: 'tap', depends: recording_programs, suite: 'session', timeout: 120)
foreach name : ['preflight', 'launch', 'doctor']
  test(name, python, args: files('test_' + name + '.py'), env: test_env, protocol: 'tap',
       depends: recording_programs, suite: 'session', timeout: 300)
endforeach
