msgfmt = find_program('msgfmt', required: false)

foreach language : fs.read('LINGUAS').split('\n')
  if msgfmt.found() and language != '' and not language.startswith('#')
    compiled = custom_target(language + '.mo', input: language + '.po', output: language + '.mo',
                             command: [msgfmt, '--check', '-o', '@OUTPUT@', '@INPUT@'],
                             build_by_default: true)
    meson.add_install_script('sh', '-c', 'install -Dm644 "$1" "$MESON_INSTALL_DESTDIR_PREFIX/$2"',
                             'sh', compiled,
                             get_option('localedir') / language / 'LC_MESSAGES/warpline.mo')
  endif
endforeach
