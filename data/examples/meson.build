examples_dir = pkgdatadir / 'examples'
install_data('faults.cu', 'heat.cu', 'heat-tuned.cu', 'streams.cu', 'streams.warp',
             install_dir: examples_dir)

if nvcc.found()
  example_program = custom_target('streams',
    input: 'streams.cu',
    output: 'streams',
    command: nvcc_command,
    install: true,
    install_dir: examples_dir,
  )
  faults_program = custom_target('faults',
    input: 'faults.cu',
    output: 'faults',
    command: nvcc_command,
    install: true,
    install_dir: examples_dir,
  )
endif
