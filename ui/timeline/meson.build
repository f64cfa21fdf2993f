ui_sources += files(
  'actions.c',
  'bookmarks.c',
  'commands.c',
  'content.c',
  'focus.c',
  'frame.c',
  'hint-card.c',
  'marks.c',
  'path.c',
  'pointer.c',
  'save.c',
  'scene-loader.c',
  'search.c',
  'timeline.c',
  'view.c',
)
ui_sources += gnome.compile_resources('timeline-resources', 'timeline.gresource.xml',
                                      c_name: 'wpl_timeline')
