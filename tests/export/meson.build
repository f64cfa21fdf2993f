foreach name : ['export', 'html', 'perfetto', 'sql']
  test(name, python, args: files('test_' + name + '.py'), env: test_env, protocol: 'tap',
       depends: test_programs, suite: 'export', timeout: 300)
endforeach
