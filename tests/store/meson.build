foreach name : ['block', 'coverage', 'sorter', 'queries', 'writer', 'durability', 'mirror']
  test('store-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: support_dep),
    env: test_env, protocol: 'tap', suite: 'store', timeout: 300,
  )
endforeach
