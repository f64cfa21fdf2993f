ui_sources += files('timeline.c')
