# Each folder is one static library, and uses only those before it.
foreach folder : ['base', 'store', 'query', 'import', 'metrics', 'analysis', 'render', 'export',
                  'session', 'cli']
  subdir(folder)
endforeach
