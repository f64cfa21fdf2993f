#include "support/home.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/stat.h>

static char *home;

static void
remove_home (void)
{
  const char *argv[] = {"rm", "-rf", "--", home, NULL};

  g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                NULL);
}

void
wpl_test_home_init (void)
{
  home = g_dir_make_tmp ("warpline-test-XXXXXX", NULL);
  g_assert_nonnull (home);
  g_setenv ("HOME", home, TRUE);
  g_unsetenv ("XDG_CACHE_HOME");
  g_unsetenv ("XDG_DATA_HOME");
  g_assert_cmpstr (g_get_home_dir (), ==, home);
  atexit (remove_home);
}

void
wpl_test_home_empty (void)
{
  remove_home ();
  g_assert_cmpint (mkdir (home, 0700), ==, 0);
}
