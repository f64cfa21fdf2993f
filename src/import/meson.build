import_sources = files(
  'importer.c',
  'source.c',
)
subdir('chrome')
import_deps = [get_variable('query_dep', base_dep), sqlite_dep, json_dep, dependency('zlib')]
import_lib = static_library('wpl-import', import_sources, dependencies: import_deps)
import_dep = declare_dependency(link_with: import_lib, dependencies: import_deps)
