foreach name : ['names', 'read-ahead', 'report', 'units']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: [base_dep, json_dep]),
       env: test_env, protocol: 'tap', suite: 'base')
endforeach

foreach name : ['docs', 'layers', 'translation']
  test(name, python, args: files('test_' + name + '.py'), env: test_env, protocol: 'tap',
       depends: test_programs, suite: 'base', timeout: 120)
endforeach
