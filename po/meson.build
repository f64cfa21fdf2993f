msgfmt = find_program('msgfmt', required: false)

foreach language : fs.read('LINGUAS').split('\n')
  if msgfmt.found() and language != '' and not language.startswith('#')
    catalogue = language / 'LC_MESSAGES/warpline.mo'
    # The copy is where programs that run from the build folder look.
    compiled = custom_target(language + '.mo', input: language + '.po', output: language + '.mo',
                             command: ['sh', '-c', '"$1" --check -o "$2" "$3" && install -Dm644 "$2" "$4"',
                                       'sh', msgfmt, '@OUTPUT@', '@INPUT@',
                                       meson.current_build_dir() / catalogue],
                             build_by_default: true)
    meson.add_install_script('sh', '-c', 'install -Dm644 "$1" "$MESON_INSTALL_DESTDIR_PREFIX/$2"',
                             'sh', compiled, get_option('localedir') / catalogue)
  endif
endforeach
