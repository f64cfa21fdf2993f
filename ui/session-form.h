/* The fields of the session dialog, and their translation to and from launch settings. Options come
 * from the table in session/settings.h, so a new one appears here by itself.
 */
#pragma once

#include "ui/form-field.h"

typedef void (*WplFormChangedFunc) (gpointer owner);

typedef struct {
  WplFormField *program;
  WplFormField *arguments;
  WplFormField *host;
  WplFormField *name;
  WplFormField *location; /* NULL unless the session is new */
  GHashTable *options;    /* from an option's id to its field */
  WplFormChangedFunc changed;
  gpointer owner;
  guint spread_source;
  gboolean is_filling;
} WplSessionForm;

/* Adds the fields to `page`. `changed` is called with `owner` after every edit. */
void wpl_session_form_init (WplSessionForm *form, AdwPreferencesPage *page, gboolean is_new,
                            WplFormChangedFunc changed, gpointer owner);
void wpl_session_form_clear (WplSessionForm *form);

void wpl_session_form_fill (WplSessionForm *form, const WplSettings *settings);

/* Adds to `faults` a WplCheck for each field that does not parse, and leaves its value out. */
WplSettings *wpl_session_form_read (WplSessionForm *form, GPtrArray *faults);

/* NULL for the default. */
char *wpl_session_form_dup_location (WplSessionForm *form);

/* Shows each WplCheck beside its field, in place of the earlier ones. */
void wpl_session_form_show_checks (WplSessionForm *form, const GPtrArray *checks);

/* The field below which a check's message stands. */
WplFormField *wpl_session_form_find_field (WplSessionForm *form, const WplCheck *check);
