fake_driver = []
foreach name : ['cuda', 'nvidia-ml']
  fake_driver += shared_library(name, 'fake-driver.c', soversion: 1)
endforeach
