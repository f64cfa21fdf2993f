ingest_deps = [store_dep, dependency('libdw', include_type: 'system')]
ingest_lib = static_library('wpl-ingest',
  'calls.c',
  'capture.c',
  'client.c',
  'connection.c',
  'explain.c',
  'ingest.c',
  'memory.c',
  'places.c',
  'ranges.c',
  'stacks.c',
  'symbols.c',
  'waits.c',
  'work.c',
  ring_sources,
  dependencies: ingest_deps,
)
ingest_dep = declare_dependency(link_with: ingest_lib, dependencies: ingest_deps)
