foreach name : ['axis', 'honesty', 'kernel-charts', 'palette', 'pick', 'projection', 'rows']
  test('render-' + name,
       executable('test-' + name, 'test-@0@.c'.format(name), 'shot.c',
                  dependencies: [support_dep, render_dep]),
       env: test_env, protocol: 'tap', suite: 'render', timeout: 120)
endforeach
test('render-command', python, args: files('test_command.py'), env: test_env, protocol: 'tap',
     depends: test_programs, suite: 'render', timeout: 120)
