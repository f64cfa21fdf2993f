foreach name : ['values', 'reader', 'dialects']
  test('chrome-' + name,
    executable('test-chrome-' + name, 'test-' + name + '.c', dependencies: [support_dep, import_dep]),
    env: test_env, protocol: 'tap', suite: 'import', timeout: 120,
  )
endforeach
