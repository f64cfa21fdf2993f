analysis_sources = files(
  'labels.c',
  'scope.c',
  'summary-report.c',
  'summary-tables.c',
  'summary.c',
)
analysis_deps = [get_variable('query_dep', base_dep), get_variable('metrics_dep', [])]
analysis_lib = static_library('wpl-analysis', analysis_sources, dependencies: analysis_deps)
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: analysis_deps)
