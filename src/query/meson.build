query_deps = [store_dep]
query_lib = static_library('wpl-query',
  'cursor.c',
  'exchanges.c',
  'frame.c',
  'links.c',
  'projection.c',
  'search.c',
  'selection.c',
  'site-title.c',
  'stats.c',
  dependencies: query_deps,
)
query_dep = declare_dependency(link_with: query_lib, dependencies: query_deps)
