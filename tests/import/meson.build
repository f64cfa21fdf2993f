subdir('chrome')
