cli_sources = files(
  'command.c',
  'input.c',
  'main.c',
  'open.c',
  'output.c',
  'summary.c',
  'task.c',
  'terminal.c',
)
cli_deps = []
foreach folder : ['import', 'metrics', 'analysis', 'render', 'export', 'session']
  cli_deps += get_variable(folder + '_dep', [])
endforeach

warpline = executable('warpline', cli_sources, dependencies: cli_deps, install: true)
