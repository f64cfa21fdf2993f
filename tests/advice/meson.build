foreach name : ['accuracy', 'model', 'analyze', 'diff']
  test('advice-' + name, python, args: files('test_@0@.py'.format(name)), env: test_env,
       protocol: 'tap', depends: test_programs, suite: 'advice', timeout: 600)
endforeach
