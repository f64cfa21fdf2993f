project('warpline', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'io.github.warpline.Warpline'
cc = meson.get_compiler('c')
fs = import('fs')
i18n = import('i18n')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="warpline"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wformat=2', '-Wimplicit-fallthrough', '-Wmissing-prototypes', '-Wpointer-arith', '-Wshadow',
    '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
    # GLib callbacks have fixed signatures, and its tables end in { NULL }.
    '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

gio_dep = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')
json_dep = dependency('json-glib-1.0', include_type: 'system')
sqlite_dep = dependency('sqlite3', version: '>= 3.38')
zstd_dep = dependency('libzstd')
pangocairo_dep = dependency('pangocairo', include_type: 'system')
math_dep = cc.find_library('m')
iberty_dep = cc.find_library('iberty', has_headers: 'libiberty/demangle.h')

# src/base/paths.c finds each part relative to the running program.
pkglibdir = get_option('libdir') / 'warpline'
pkgdatadir = get_option('datadir') / 'warpline'
configure_file(output: 'warpline-source-dir', command: ['echo', meson.project_source_root()],
               capture: true)

config = configuration_data()
config.set_quoted('WPL_VERSION', meson.project_version())
config.set_quoted('WPL_APP_ID', app_id)
config.set_quoted('WPL_PREFIX', get_option('prefix'))
config.set_quoted('WPL_BINDIR', get_option('bindir'))
config.set_quoted('WPL_PKGLIBDIR', pkglibdir)
config.set_quoted('WPL_PKGDATADIR', pkgdatadir)
config.set_quoted('WPL_LOCALEDIR', get_option('localedir'))
configure_file(output: 'config.h', configuration: config)

src_include = include_directories('.', 'src')

foreach folder : ['src', 'collector', 'ui', 'data', 'po']
  subdir(folder)
endforeach
if get_option('tests')
  subdir('tests')
endif
