synthetic_dep = declare_dependency(
  link_with: static_library('wpl-synthetic', 'synthetic.c', dependencies: support_dep),
  dependencies: support_dep,
)
make_synthetic = executable('make-synthetic', 'make-synthetic.c', dependencies: synthetic_dep)
