# Every test program speaks TAP, as g_test does, so that single cases are counted.
test_env = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'fatal-criticals',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions="@0@/support/leaks.supp"'.format(
    meson.current_source_dir()),
})

foreach folder : ['support', 'store', 'base', 'import', 'metrics', 'analysis', 'advice', 'render', 'export',
                  'collector', 'session', 'cli', 'ranks', 'nvprof', 'bench', 'ui', 'packaging', 'fuzz', 'gpu']
  subdir(folder)
endforeach
