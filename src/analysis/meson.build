analysis_sources = files(
  'captions.c',
  'describe-event.c',
  'describe-launch.c',
  'describe-links.c',
  'describe-scope.c',
  'description.c',
  'event-list.c',
  'kernel-match.c',
  'kernel-report.c',
  'labels.c',
  'result-names.c',
  'scope-work.c',
  'scope.c',
  'spread.c',
  'summary-report.c',
  'summary-tables.c',
  'summary.c',
)
analysis_deps = [get_variable('query_dep', base_dep), metrics_dep, json_dep]
analysis_lib = static_library('wpl-analysis', analysis_sources, dependencies: analysis_deps)
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: analysis_deps)
