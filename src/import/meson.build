import_sources = files(
  'builder.c',
  'cache.c',
  'convert.c',
  'import.c',
  'importer.c',
  'merge.c',
  'nsys/nsys.c',
  'nsys/nvtx.c',
  'nsys/report.c',
  'nsys/target.c',
  'nvprof/ids.c',
  'nvprof/markers.c',
  'nvprof/measured.c',
  'nvprof/nvprof.c',
  'nvprof/session.c',
  'scratch.c',
  'sniff.c',
  'source.c',
  'sqlite/activity-gpu.c',
  'sqlite/activity-host.c',
  'sqlite/activity.c',
  'sqlite/database.c',
  'sqlite/pages.c',
  'sqlite/salvage.c',
  'text/text.c',
)
subdir('chrome')
import_deps = [query_dep, sqlite_dep, json_dep, dependency('zlib')]
import_lib = static_library('wpl-import', import_sources, dependencies: import_deps)
import_dep = declare_dependency(link_with: import_lib, dependencies: import_deps)
