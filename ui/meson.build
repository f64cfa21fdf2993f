gtk_dep = dependency('gtk4', version: '>= 4.8', required: get_option('gui'), include_type: 'system')
adw_dep = dependency('libadwaita-1', version: '>= 1.2', required: get_option('gui'),
                     include_type: 'system')
sourceview_dep = dependency('gtksourceview-5', version: '>= 5.6', required: get_option('gui'),
                            include_type: 'system')
if not gtk_dep.found() or not adw_dep.found() or not sourceview_dep.found()
  subdir_done()
endif

gnome = import('gnome')

ui_args = [
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  '-DWPL_RESOURCES="/@0@"'.format(app_id.replace('.', '/')),
]
ui_deps = [gtk_dep, adw_dep, sourceview_dep, json_dep, import_dep, analysis_dep, render_dep,
           export_dep, session_dep]

ui_sources = files(
  'application.c',
  'console.c',
  'dialogs.c',
  'display.c',
  'dock.c',
  'document.c',
  'example.c',
  'export-job.c',
  'export.c',
  'form-field.c',
  'help.c',
  'job.c',
  'library.c',
  'machine.c',
  'markdown.c',
  'menu-bar.c',
  'opening.c',
  'parts.c',
  'preferences.c',
  'recording.c',
  'session-dialog.c',
  'session-form.c',
  'sidebar.c',
  'ssh-questions.c',
  'start-page.c',
  'tab.c',
  'terminal.c',
  'window-compare.c',
  'window-fetch.c',
  'window-files.c',
  'window-record.c',
  'window-sessions.c',
  'window-several.c',
  'window.c',
)
ui_sources += gnome.compile_resources('ui-resources', 'ui.gresource.xml',
                                      source_dir: ['.', '../data/icons'], c_name: 'wpl_ui')

# Each adds its files() and its gnome.compile_resources() to ui_sources.
subdir('advice')
subdir('timeline')
subdir('panels')
subdir('kernel')

ui_lib = static_library('wpl-ui', ui_sources,
  c_args: ui_args,
  include_directories: src_include,
  dependencies: ui_deps,
)
# Linked whole, since nothing refers to the constructors that register the resources.
ui_dep = declare_dependency(link_whole: ui_lib, compile_args: ui_args,
                            include_directories: src_include, dependencies: ui_deps)

warpline_gui = executable('warpline-gui', 'main.c', dependencies: ui_dep, install: true)
