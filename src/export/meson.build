export_sources = files(
  'chrome.c',
  'export.c',
  'perfetto.c',
  'protobuf.c',
  'sql-events.c',
  'sql-facts.c',
  'sql-functions.c',
  'sql-lookup.c',
  'sql-module.c',
  'sql-tables.c',
  'sql.c',
  'tables.c',
  'viewer.c',
)
export_deps = [query_dep, sqlite_dep, json_dep, dependency('zlib')]
export_lib = static_library('wpl-export', export_sources, dependencies: export_deps)
export_dep = declare_dependency(link_with: export_lib, dependencies: export_deps)
