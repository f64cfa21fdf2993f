if is_variable('manuals')
  test('manuals', python, args: files('test_manuals.py'), env: test_env, protocol: 'tap',
       depends: manuals, suite: 'packaging', timeout: 300)
endif
