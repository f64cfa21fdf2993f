foreach name : ['clocks', 'files', 'recorded', 'slices', 'stragglers']
  test('ranks-' + name, python, args: files('test_@0@.py'.format(name)), env: test_env,
       protocol: 'tap', depends: test_programs, suite: 'ranks', timeout: 300)
endforeach
if can_record
  test('ranks-launchers', python, args: files('test_launchers.py'), env: test_env, protocol: 'tap',
       depends: [recording_programs, mpi_programs], suite: 'ranks', timeout: 300)
endif
