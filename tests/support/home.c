#include "support/home.h"

#include <glib.h>
#include <sys/stat.h>

#include "support/trace-text.h"

static char *home;

void
wpl_test_home_init (void)
{
  home = wpl_test_build_temp_path ("home");
  g_assert_cmpint (mkdir (home, 0700), ==, 0);
  g_setenv ("HOME", home, TRUE);
  g_unsetenv ("XDG_CACHE_HOME");
  g_unsetenv ("XDG_DATA_HOME");
  g_assert_cmpstr (g_get_home_dir (), ==, home);
}

void
wpl_test_home_empty (void)
{
  const char *argv[] = {"rm", "-rf", "--", home, NULL};

  g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                NULL);
  g_assert_cmpint (mkdir (home, 0700), ==, 0);
}
