ui_sources += files(
  'card-grid.c',
  'cards.c',
  'chart-view.c',
  'code-pane.c',
  'collect-bar.c',
  'heat-gutter.c',
  'kernel-view.c',
  'picker.c',
  'question.c',
  'source-panel.c',
)
ui_sources += gnome.compile_resources('kernel-resources', 'kernel.gresource.xml',
                                      c_name: 'wpl_kernel')
