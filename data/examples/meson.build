examples_dir = pkgdatadir / 'examples'
install_data('heat.cu', 'heat-tuned.cu', 'streams.cu', 'streams.warp', install_dir: examples_dir)

if nvcc.found()
  example_program = custom_target('streams',
    input: 'streams.cu',
    output: 'streams',
    command: nvcc_command,
    install: true,
    install_dir: examples_dir,
  )
endif
