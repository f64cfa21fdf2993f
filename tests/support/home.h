/* A home folder for one test program. G_TEST_OPTION_ISOLATE_DIRS would leak at every case. */
#pragma once

/* Call it first in main(). The folder is removed at exit. */
void wpl_test_home_init (void);

void wpl_test_home_empty (void);
