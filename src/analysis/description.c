#include "analysis/description.h"

WplDescription *
wpl_description_new (const char *title, const char *subtitle)
{
  WplDescription *description = g_new0 (WplDescription, 1);

  description->title = g_strdup (title);
  description->subtitle = g_strdup (subtitle);
  description->report = wpl_report_new (title);
  description->extras = g_array_new (FALSE, TRUE, sizeof (WplFactExtra));
  return description;
}

void
wpl_description_free (WplDescription *description)
{
  g_free (description->title);
  g_free (description->subtitle);
  g_free (description->signature);
  g_clear_pointer (&description->report, wpl_report_free);
  g_array_unref (description->extras);
  g_clear_pointer (&description->spread, wpl_spread_unref);
  g_free (description);
}

void
wpl_description_add (WplDescription *description, const char *key, const char *title,
                     WplValue value)
{
  wpl_report_add_fact (description->report, key, value.type == WPL_VALUE_NONE ? NULL : title,
                       value);
}

void
wpl_description_take_text (WplDescription *description, const char *key, const char *title,
                           char *text)
{
  wpl_description_add (description, key, title, wpl_value_text (text));
  g_free (text);
}

static WplFactExtra *
edit_last_extra (WplDescription *description)
{
  guint n_items = wpl_report_get_n_items (description->report);

  g_assert (n_items > 0);
  g_array_set_size (description->extras, n_items);
  return &g_array_index (description->extras, WplFactExtra, n_items - 1);
}

void
wpl_description_add_link (WplDescription *description, const char *title, WplValue value,
                          const WplEvent *target)
{
  wpl_report_add_fact (description->report, NULL, title, value);
  *edit_last_extra (description) = (WplFactExtra){.is_link = TRUE, .target = *target};
}

void
wpl_description_explain (WplDescription *description, const char *hint)
{
  edit_last_extra (description)->hint = hint;
}

const WplFactExtra *
wpl_description_get_extra (const WplDescription *description, guint item)
{
  static const WplFactExtra plain = {0};

  if (item >= description->extras->len)
    return &plain;
  return &g_array_index (description->extras, WplFactExtra, item);
}
