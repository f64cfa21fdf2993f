subdir('inspect')
