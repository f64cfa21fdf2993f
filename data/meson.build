subdir('examples')
subdir('packaging')

# Also the window's help.
install_subdir('../docs', install_dir: pkgdatadir)

if not is_variable('warpline_gui')
  subdir_done()
endif

datadir = get_option('datadir')
po_dir = meson.project_source_root() / 'po'

desktop_file = i18n.merge_file(
  input: configure_file(
    input: app_id + '.desktop.in',
    output: '@PLAINNAME@',
    # The prefix need not be on the desktop's PATH.
    configuration: {'gui': '"@0@"'.format(get_option('prefix') / get_option('bindir') / 'warpline-gui')},
  ),
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: po_dir,
  install: true,
  install_dir: datadir / 'applications',
)
metainfo_file = i18n.merge_file(
  input: app_id + '.metainfo.xml.in',
  output: app_id + '.metainfo.xml',
  po_dir: po_dir,
  install: true,
  install_dir: datadir / 'metainfo',
)
install_data(app_id + '.xml', install_dir: datadir / 'mime/packages')
install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data('icons' / app_id + '-symbolic.svg',
             install_dir: datadir / 'icons/hicolor/symbolic/apps')

meson.add_install_script(find_program('update-desktop-caches'), datadir)
