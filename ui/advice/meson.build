ui_sources += files(
  'advisor.c',
  'analysis-frame.c',
  'breakdown-view.c',
  'compare-page.c',
  'findings-page.c',
  'steps-view.c',
  'time-page.c',
  'topics.c',
  'whatif-view.c',
)
ui_sources += gnome.compile_resources('advice-resources', 'advice.gresource.xml',
                                      c_name: 'wpl_advice')
