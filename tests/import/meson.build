foreach name : ['source', 'measurements', 'journals']
  test('import-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [support_dep, import_dep]),
    env: test_env, protocol: 'tap', suite: 'import', timeout: 120,
  )
endforeach

dump_trace = executable('dump-trace', 'dump-trace.c', dependencies: import_dep)
foreach name : ['nvprof', 'nsys', 'text', 'damage', 'files']
  test('import-' + name, python, args: files('test_' + name + '.py'),
    env: test_env, protocol: 'tap', depends: [test_programs, dump_trace], suite: 'import',
    timeout: 300,
  )
endforeach

subdir('chrome')
