#include "base/names.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>

/* libiberty works on the stack, in room that can grow with the square of a name's length. It
 * refuses names longer than this unless told otherwise, but CUTLASS and Thrust pass it often. */
#define MAX_BYTES_ON_OWN_STACK 1024
#define ROOMY_STACK_BYTES ((size_t) 512 << 20)

typedef struct {
  const char *mangled;
  GString *text;
  gboolean succeeded;
  jmp_buf too_long;
} Job;

/* Each back-reference can double the output. The demangler holds no heap, so leaving it is safe. */
static void
append_piece (const char *piece, size_t length, void *user_data)
{
  Job *job = user_data;

  if (job->text->len + length > (size_t) WPL_MAX_DEMANGLED_BYTES)
    longjmp (job->too_long, 1);
  g_string_append_len (job->text, piece, (gssize) length);
}

static void *
run_job (void *user_data)
{
  Job *job = user_data;

  if (setjmp (job->too_long) == 0)
    job->succeeded = cplus_demangle_v3_callback (
        job->mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append_piece, job);
  return NULL;
}

/* The stack is only address space: untouched pages cost nothing. */
static void
run_job_on_roomy_stack (Job *job)
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init (&attributes);
  if (pthread_attr_setstacksize (&attributes, ROOMY_STACK_BYTES) == 0 &&
      pthread_create (&thread, &attributes, run_job, job) == 0)
    pthread_join (thread, NULL);
  pthread_attr_destroy (&attributes);
}

char *
wpl_name_demangle (const char *name)
{
  size_t length = strlen (name);

  if (!g_str_has_prefix (name, "_Z") || length > (size_t) WPL_MAX_MANGLED_BYTES)
    return g_strdup (name);

  g_autoptr (GString) text = g_string_new (NULL);
  Job job = {.mangled = name, .text = text};

  if (length <= MAX_BYTES_ON_OWN_STACK)
    run_job (&job);
  else
    run_job_on_roomy_stack (&job);

  /* A wrong length prefix can cut a character in two. */
  return job.succeeded ? g_utf8_make_valid (text->str, (gssize) text->len) : g_strdup (name);
}
