export_sources = files(
  'chrome.c',
  'export.c',
  'html-figures.c',
  'html-kernel.c',
  'html-page.c',
  'html.c',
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
html_style = configuration_data()
html_style.set_quoted('WPL_HTML_STYLE', fs.read('html.css').replace('\n', '\\n'))
configure_file(output: 'html-style.h', configuration: html_style)

export_deps = [render_dep, sqlite_dep, json_dep, dependency('zlib')]
export_lib = static_library('wpl-export', export_sources, dependencies: export_deps)
export_dep = declare_dependency(link_with: export_lib, dependencies: export_deps)
