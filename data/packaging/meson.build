if not meson.can_run_host_binaries()
  subdir_done()
endif

datadir = get_option('datadir')
# Debian's zsh looks for packages' completions in a folder of its own.
zsh_dir = get_option('prefix') == '/usr' and fs.exists('/etc/debian_version') ? 'vendor-completions' : 'site-functions'

manuals = custom_target('manuals',
  output: ['man1', 'warpline', '_warpline', 'warpline.fish'],
  command: [find_program('python3'), files('write-manuals.py'), '@OUTDIR@',
            files('..' / app_id + '.metainfo.xml.in'), warpline, get_variable('warpline_gui', [])],
  depend_files: files('completions/warpline.bash', 'completions/warpline.fish', 'completions/warpline.zsh'),
  install: true,
  install_dir: [get_option('mandir'), datadir / 'bash-completion/completions', datadir / 'zsh' / zsh_dir,
                datadir / 'fish/vendor_completions.d'],
)
