#include "base/paths.h"
#include "ui/application.h"

int
main (int argc, char **argv)
{
  wpl_i18n_init ();

  g_autoptr (WplApplication) application = wpl_application_new ();
  return g_application_run (G_APPLICATION (application), argc, argv);
}
