base_deps = [gio_dep, math_dep]
# The injected library compiles this one too.
kernel_choice_sources = files('kernel-choice.c')
base_lib = static_library('wpl-base',
  'demangle.c',
  'error.c',
  'ink.c',
  'names.c',
  'output-file.c',
  'paths.c',
  'read-ahead.c',
  'report-data.c',
  'report-text.c',
  'report.c',
  'table-text.c',
  'table.c',
  'text.c',
  'units.c',
  'value.c',
  kernel_choice_sources,
  include_directories: src_include,
  dependencies: [base_deps, iberty_dep, dependency('threads')],
)
base_dep = declare_dependency(link_with: base_lib, include_directories: src_include,
                              dependencies: base_deps)
