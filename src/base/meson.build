base_deps = [gio_dep, math_dep]
base_lib = static_library('wpl-base',
  'error.c',
  include_directories: src_include,
  dependencies: base_deps,
)
base_dep = declare_dependency(link_with: base_lib, include_directories: src_include,
                              dependencies: base_deps)
