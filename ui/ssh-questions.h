/* Puts ssh's questions to the user: passwords, codes, and whether to trust a host's key. */
#pragma once

#include <gtk/gtk.h>

void wpl_ssh_questions_listen (GtkApplication *application);
