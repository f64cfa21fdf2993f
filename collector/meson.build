if fs.exists('host' / 'meson.build')
  subdir('host')
endif
