metrics_deps = [store_dep, math_dep, dependency('dl')]
# The injected library compiles this one too.
perfworks_sources = files('perfworks.c')
metrics_lib = static_library('wpl-metrics',
  'architecture.c',
  'catalogue.c',
  'disassembly.c',
  'formula.c',
  'listing.c',
  'occupancy.c',
  perfworks_sources,
  dependencies: metrics_deps,
)
metrics_dep = declare_dependency(link_with: metrics_lib, dependencies: metrics_deps)
