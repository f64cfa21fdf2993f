test('listings', python, args: files('test_listings.py'), env: test_env, protocol: 'tap',
     depends: test_programs, suite: 'nvprof', timeout: 120)
if can_record
  foreach name : ['env', 'live']
    test(name, python, args: files('test_' + name + '.py'), env: test_env, protocol: 'tap',
         depends: recording_programs, suite: 'nvprof', timeout: 300)
  endforeach
endif
