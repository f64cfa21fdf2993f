driver_stand_ins = []
foreach name : ['cuda', 'nvidia-ml']
  driver_stand_ins += shared_library(name, 'fake-driver.c', soversion: 1)
endforeach
