#include "ui/library.h"

#include <glib/gi18n.h>

#include "base/text.h"
#include "import/file-set.h"
#include "ui/job.h"

struct _WplLibrary {
  GObject parent_instance;

  GPtrArray *sessions;
  WplJob loading;
};

G_DEFINE_FINAL_TYPE (WplLibrary, wpl_library, G_TYPE_OBJECT)

static guint changed_signal;
static guint problem_signal;

static void
emit_changed (WplLibrary *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static WplSession *
insert (WplLibrary *self, WplSession *session, int position)
{
  for (guint i = 0; i < self->sessions->len; i++) {
    WplSession *known = self->sessions->pdata[i];
    if (g_str_equal (wpl_session_get_folder (known), wpl_session_get_folder (session)))
      return known;
  }
  g_ptr_array_insert (self->sessions, position, g_object_ref (session));
  g_signal_connect_object (session, "changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  return session;
}

static gpointer
list_sessions (WplTrace *unused, gpointer problems, GCancellable *cancellable)
{
  return wpl_sessions_list (problems);
}

static void
on_listed (gpointer owner, WplTrace *unused, gpointer input, gpointer result)
{
  WplLibrary *self = owner;
  g_autoptr (GPtrArray) sessions = result;
  GStrv problems = *(GStrv *) input;

  for (guint i = 0; i < sessions->len; i++)
    insert (self, sessions->pdata[i], -1);
  emit_changed (self);
  if (problems != NULL && problems[0] != NULL) {
    g_autofree char *text = g_strjoinv ("\n\n", problems);
    g_signal_emit (self, problem_signal, 0, text);
  }
}

static void
free_problems (gpointer problems)
{
  g_strfreev (*(GStrv *) problems);
  g_free (problems);
}

WplLibrary *
wpl_library_new (void)
{
  static const WplJobType type = {list_sessions, on_listed, free_problems,
                                  (GDestroyNotify) g_ptr_array_unref};
  WplLibrary *self = g_object_new (WPL_TYPE_LIBRARY, NULL);

  wpl_job_run (&self->loading, &type, self, NULL, g_new0 (GStrv, 1));
  return self;
}

gboolean
wpl_library_is_loaded (WplLibrary *self)
{
  return !wpl_job_is_running (&self->loading);
}

GPtrArray *
wpl_library_get_sessions (WplLibrary *self)
{
  return self->sessions;
}

WplSession *
wpl_library_add (WplLibrary *self, WplSession *session)
{
  WplSession *added = insert (self, session, 0);

  emit_changed (self);
  return added;
}

void
wpl_library_remove (WplLibrary *self, WplSession *session)
{
  g_signal_handlers_disconnect_by_data (session, self);
  g_ptr_array_remove (self->sessions, session);
  emit_changed (self);
}

WplSession *
wpl_library_find_run (WplLibrary *self, const char *path, guint *number)
{
  for (guint i = 0; i < self->sessions->len; i++) {
    WplSession *session = self->sessions->pdata[i];

    for (guint index = 0; index < wpl_session_get_n_runs (session); index++) {
      const WplSessionRun *run = wpl_session_get_run (session, index);
      if (g_strcmp0 (run->trace_path, path) == 0) {
        *number = run->number;
        return session;
      }
    }
  }
  return NULL;
}

char *
wpl_library_dup_run_title (WplSession *session, guint number)
{
  g_autofree char *name = wpl_text_make_safe (wpl_session_get_name (session));

  /* Translators: a session's name, and the number of one of its recordings. */
  return g_strdup_printf (_ ("%s – Run %u"), name, number);
}

char *
wpl_library_dup_title (WplLibrary *self, const char *path)
{
  guint number = 0;
  WplSession *session = wpl_library_find_run (self, path, &number);

  if (session != NULL)
    return wpl_library_dup_run_title (session, number);

  g_autofree char *name = wpl_file_set_dup_title (path);
  return wpl_text_from_path (name);
}

static void
wpl_library_finalize (GObject *object)
{
  WplLibrary *self = WPL_LIBRARY (object);

  wpl_job_cancel (&self->loading);
  g_ptr_array_unref (self->sessions);
  G_OBJECT_CLASS (wpl_library_parent_class)->finalize (object);
}

static void
wpl_library_class_init (WplLibraryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wpl_library_finalize;
  changed_signal = g_signal_new ("changed", WPL_TYPE_LIBRARY, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  problem_signal = g_signal_new ("problem", WPL_TYPE_LIBRARY, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
wpl_library_init (WplLibrary *self)
{
  self->sessions = g_ptr_array_new_with_free_func (g_object_unref);
}
