foreach name : ['settings', 'sessions']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: [session_dep, support_dep]),
       env: test_env, protocol: 'tap', suite: 'session')
endforeach

# The rest record, which takes the injected library.
if not can_record
  subdir_done()
endif

subdir('driver')
needs_library = executable('needs-library', 'needs-library.c',
                           link_with: shared_library('marker', 'marker-library.c'))
session_programs = [recording_programs, driver_stand_ins, needs_library]

test('run', executable('test-run', 'test-run.c', dependencies: [session_dep, support_dep]),
     env: test_env, protocol: 'tap', depends: session_programs, suite: 'session', timeout: 120)
foreach name : ['preflight', 'launch', 'doctor', 'lost_data', 'network', 'random_kills', 'remote']
  test(name, python, args: files('test_' + name + '.py'), env: test_env, protocol: 'tap',
       depends: session_programs, suite: 'session', timeout: 300)
endforeach
