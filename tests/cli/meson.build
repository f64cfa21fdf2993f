foreach name : ['commands', 'count_tests', 'formats', 'kernel', 'kernel_page', 'summary']
  test(name, python, args: files('test_' + name + '.py'), env: test_env, protocol: 'tap',
       depends: test_programs, suite: 'cli', timeout: 120)
endforeach
