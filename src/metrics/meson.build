metrics_deps = [base_dep]
metrics_lib = static_library('wpl-metrics',
  'architecture.c',
  'occupancy.c',
  dependencies: metrics_deps,
)
metrics_dep = declare_dependency(link_with: metrics_lib, dependencies: metrics_deps)
