foreach name : ['describe', 'event-list', 'links', 'spread']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: [support_dep, analysis_dep]),
       env: test_env, protocol: 'tap', suite: 'analysis')
endforeach
