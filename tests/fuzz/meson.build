fuzz_lib = static_library('wpl-fuzz', 'edits.c', 'files.c', 'import.c', 'queries.c',
  dependencies: [support_dep, analysis_dep, import_dep],
)
fuzz_dep = declare_dependency(link_with: fuzz_lib,
                              dependencies: [support_dep, analysis_dep, import_dep])
nvprof_parsers_dep = declare_dependency(
  sources: files('../../src/cli/nvprof/classic-config.c', '../../src/cli/nvprof/options.c',
                 '../../src/cli/nvprof/request.c'),
  dependencies: session_dep,
)

# Each target is a harness, its folder of seeds under tests/, and what else it needs.
fuzz_targets = {
  'json': ['json', 'fuzz/seeds/json', []],
  'chrome': ['import', 'fixtures/chrome', []],
  'logs': ['import', 'fuzz/seeds/logs', []],
  'database': ['database', 'fuzz/seeds/database', []],
  'pages': ['pages', 'fuzz/seeds/pages', []],
  'merge': ['merge', 'fuzz/seeds/merge', []],
  'trace': ['trace', 'fuzz/seeds/trace', []],
  'blocks': ['blocks', 'fuzz/seeds/blocks', []],
  'text': ['text', 'fuzz/seeds/text', []],
  'session': ['session', 'fuzz/seeds/session', session_dep],
  'channel': ['channel', 'fuzz/seeds/channel', session_dep],
  'tools': ['tools', 'fuzz/seeds/tools', nvprof_parsers_dep],
  'wire': ['wire', 'fuzz/seeds/wire', ingest_dep],
}

foreach name, target : fuzz_targets
  harness = executable('fuzz-' + name, 'fuzz-' + target[0] + '.c',
    get_option('fuzz') ? [] : 'replay.c',
    link_args: get_option('fuzz') ? ['-fsanitize=fuzzer'] : [],
    dependencies: [target[2], fuzz_dep],
  )
  seeds = meson.project_source_root() / 'tests' / target[1]
  if get_option('fuzz')
    run_target('run-fuzz-' + name, command: [files('run'), harness, seeds], env: test_env)
  else
    test('fuzz-' + name, harness, args: seeds, env: test_env, protocol: 'tap', suite: 'fuzz')
  endif
endforeach
