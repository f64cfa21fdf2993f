collector_sources = files(
  'console.c',
  'family.c',
  'launch.c',
  'main.c',
  'nvml.c',
  'probe.c',
  'recording.c',
  'sampler.c',
  'supervisor.c',
  '../find-cupti.c',
)
if is_variable('ingest_dep')
  collector = executable('warpline-collector', collector_sources,
    dependencies: [session_dep, ingest_dep, dependency('dl')],
    install: true,
    install_dir: pkglibdir,
  )
else
  collector = static_library('warpline-collector', collector_sources, dependencies: [session_dep, store_dep])
endif
