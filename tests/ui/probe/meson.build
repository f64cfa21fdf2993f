# Alone in its folder, since GIO loads every module that it finds there.
ui_probe = shared_module('probe', 'probe.c',
  c_args: ui_args,
  dependencies: [gtk_dep, json_dep, x11_dep],
)
