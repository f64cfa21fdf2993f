cli_sources = files(
  'command.c',
  'doctor.c',
  'import.c',
  'input.c',
  'main.c',
  'open.c',
  'output.c',
  'record.c',
  'recorder.c',
  'signals.c',
  'render.c',
  'summary.c',
  'task.c',
  'terminal.c',
)
cli_deps = []
foreach folder : ['import', 'metrics', 'analysis', 'render', 'export', 'session']
  cli_deps += get_variable(folder + '_dep', [])
endforeach

can_link = is_variable('query_dep') and run_command('grep', '-rq', '^wpl_import_open', '../import', check: false).returncode() == 0
if can_link
  warpline = executable('warpline', cli_sources, dependencies: cli_deps, install: true)
else
  warpline = static_library('warpline', cli_sources, dependencies: cli_deps)
endif
