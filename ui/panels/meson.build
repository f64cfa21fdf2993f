ui_sources += files(
  'columns.c',
  'csv-export.c',
  'events-page.c',
  'fact-list.c',
  'histogram-view.c',
  'inspector.c',
  'panels.c',
  'problems-page.c',
  'ranks-page.c',
  'row-model.c',
  'sheet.c',
  'summary-page.c',
  'table-view.c',
  'watch.c',
)
ui_sources += gnome.compile_resources('panels-resources', 'panels.gresource.xml',
                                      c_name: 'wpl_panels')
