if not is_variable('warpline_gui')
  subdir_done()
endif

test('terminal', executable('test-terminal', 'test-terminal.c', '../../ui/terminal.c',
                            dependencies: base_dep),
     env: test_env, protocol: 'tap', suite: 'ui')
test('row-model', executable('test-row-model', 'test-row-model.c', '../../ui/panels/row-model.c',
                             dependencies: base_dep),
     env: test_env, protocol: 'tap', suite: 'ui')
test('desktop', python, args: files('test_desktop.py'), env: test_env, protocol: 'tap',
     depends: test_programs + [warpline_gui, desktop_file, metainfo_file], suite: 'ui')

x11_dep = dependency('x11', required: false)
if not x11_dep.found()
  subdir_done()
endif
subdir('probe')

drag_source = executable('drag-source', 'drag-source.c', c_args: ui_args, dependencies: gtk_dep)
ui_test_programs = test_programs + [warpline_gui, collector, ui_probe, drag_source,
                                    make_synthetic]
ui_test_programs += executable('feed-trace', 'feed-trace.c', dependencies: store_dep)

# These drive the real window: see driver.py.
foreach name : [
  'advice',
  'help',
  'inspector',
  'ranks',
  'kernel_page',
  'recording',
  'remote',
  'sessions',
  'tables',
  'timeline',
  'window',
]
  test(name, python, args: files('test_@0@.py'.format(name)), env: test_env, protocol: 'tap',
       depends: ui_test_programs, suite: 'ui', timeout: 600)
endforeach

if can_record
  benchmark('live', python, args: files('bench_live.py'), env: test_env, timeout: 300,
            depends: ui_test_programs + recording_programs)
endif
