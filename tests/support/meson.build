# A test in C:       executable(NAME, FILE, dependencies: [support_dep, …])
# A test in Python:  test(NAME, python, args: files(FILE), env: test_env, protocol: 'tap',
#                         depends: test_programs, suite: FOLDER)
python = find_program('python3')
test_env.set('WARPLINE_BUILD_DIR', meson.project_build_root())
test_env.set('PYTHONDONTWRITEBYTECODE', '1')
test_env.prepend('PYTHONPATH', meson.current_source_dir())

support_include = include_directories('..')
support_lib = static_library('wpl-test-support', 'home.c', 'trace-text.c',
  include_directories: support_include,
  dependencies: query_dep,
)
support_dep = declare_dependency(link_with: support_lib, include_directories: support_include,
                                 dependencies: query_dep)

make_trace = executable('make-trace', 'make-trace.c', dependencies: support_dep)
test_programs = [warpline, make_trace]
