#include "collector/ingest/ingest.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"
#include "collector/find-cupti.h"
#include "collector/ingest/connection.h"
#include "collector/ingest/symbols.h"
#include "store/integers.h"

#define FOLDER_TEMPLATE "warpline-XXXXXX"
#define SOCKET_NAME "socket"
#define REQUEST_NAME "request"
#define FINAL_FLUSH_TIMEOUT_MS 1000

struct WplIngest {
  WplRun run;
  char *capture_range;
  char *cupti_path;
  char *folder;
  char *request_path; /* NULL if nothing is measured */
  struct sockaddr_un address;
  int listener;
  int epoll;
  GPtrArray *connections;
  GHashTable *unclaimed; /* processes that are in the trace, and have not connected yet */
  WplRingRecord scratch;
};

int64_t
wpl_ingest_now_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_REALTIME, &now);
  return now.tv_sec * INT64_C (1000000000) + now.tv_nsec;
}

/* A socket's path is short, so a deep TMPDIR will not do. The folder's mode is 0700. */
static gboolean
make_folder (WplIngest *ingest)
{
  const char *parents[] = {g_getenv ("XDG_RUNTIME_DIR"), g_get_tmp_dir (), "/tmp", "/dev/shm"};

  for (size_t i = 0; i < G_N_ELEMENTS (parents); i++) {
    if (!parents[i] || !g_path_is_absolute (parents[i]))
      continue;
    g_autofree char *folder = g_build_filename (parents[i], FOLDER_TEMPLATE, NULL);
    if (strlen (folder) + sizeof "/" SOCKET_NAME <= sizeof ingest->address.sun_path &&
        g_mkdtemp (folder)) {
      ingest->address.sun_family = AF_UNIX;
      g_snprintf (ingest->address.sun_path, sizeof ingest->address.sun_path, "%s/" SOCKET_NAME,
                  folder);
      ingest->folder = g_steal_pointer (&folder);
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
watch (WplIngest *ingest, int descriptor)
{
  return epoll_ctl (ingest->epoll, EPOLL_CTL_ADD, descriptor,
                    &(struct epoll_event){EPOLLIN | EPOLLET}) == 0;
}

static gboolean
listen_privately (WplIngest *ingest)
{
  ingest->epoll = epoll_create1 (EPOLL_CLOEXEC);
  ingest->listener = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  return ingest->epoll >= 0 && ingest->listener >= 0 && make_folder (ingest) &&
         bind (ingest->listener, (struct sockaddr *) &ingest->address, sizeof ingest->address) ==
             0 &&
         listen (ingest->listener, SOMAXCONN) == 0 && watch (ingest, ingest->listener);
}

static void
clear_problem (gpointer problem)
{
  g_free ((char *) ((WplProblem *) problem)->message);
}

WplIngest *
wpl_ingest_new (WplWriter *writer, const WplIngestOptions *options, GError **error)
{
  g_autoptr (WplIngest) ingest = g_new0 (WplIngest, 1);
  int64_t start_ns = wpl_add_saturating (wpl_ingest_now_ns (), options->delay_ns);

  ingest->capture_range = g_strdup (options->capture_range);
  ingest->cupti_path =
      options->cupti_path ? g_canonicalize_filename (options->cupti_path, NULL) : NULL;
  ingest->connections = g_ptr_array_new_with_free_func ((GDestroyNotify) wpl_connection_free);
  ingest->unclaimed = g_hash_table_new (NULL, NULL);
  ingest->run = (WplRun){
      .writer = writer,
      .options = *options,
      .start_ns = options->delay_ns > 0 ? start_ns : INT64_MIN,
      .end_ns = options->duration_ns > 0 ? wpl_add_saturating (start_ns, options->duration_ns)
                                         : INT64_MAX,
      .host = wpl_writer_intern_string (writer, g_get_host_name ()),
      .devices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
      .idleness = g_array_new (FALSE, FALSE, sizeof (WplProblem)),
      .processes = g_hash_table_new (NULL, NULL),
      .measurements = wpl_measurement_writer_new (writer),
      .code = wpl_code_new (),
      .symbols = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                        (GDestroyNotify) wpl_symbols_free),
  };
  g_array_set_clear_func (ingest->run.idleness, clear_problem);
  ingest->run.options.capture_range = ingest->capture_range;
  ingest->run.options.cupti_path = ingest->cupti_path;

  if (!listen_privately (ingest)) {
    g_set_error (error, WPL_ERROR, WPL_ERROR_IO,
                 _ ("Cannot make the socket that the program records through: %s. Set TMPDIR to a "
                    "local folder with a short path that you may write to."),
                 g_strerror (errno));
    return NULL;
  }
  if (options->metrics || options->pc_sampling || options->instruction_counts ||
      options->pm_sampling) {
    ingest->request_path = g_build_filename (ingest->folder, REQUEST_NAME, NULL);
    if (!wpl_request_write (&ingest->run, ingest->request_path, error))
      return NULL;
  }
  return g_steal_pointer (&ingest);
}

void
wpl_ingest_free (WplIngest *ingest)
{
  g_ptr_array_unref (ingest->connections);
  if (ingest->listener >= 0)
    close (ingest->listener);
  if (ingest->epoll >= 0)
    close (ingest->epoll);
  if (ingest->request_path)
    g_unlink (ingest->request_path);
  wpl_request_tidy (&ingest->run);
  if (ingest->folder) {
    g_unlink (ingest->address.sun_path);
    g_rmdir (ingest->folder);
  }
  g_hash_table_unref (ingest->unclaimed);
  g_hash_table_unref (ingest->run.devices);
  g_hash_table_unref (ingest->run.processes);
  g_hash_table_unref (ingest->run.symbols);
  g_array_unref (ingest->run.idleness);
  g_clear_pointer (&ingest->run.measurements, wpl_measurement_writer_free);
  g_clear_pointer (&ingest->run.metrics, g_ptr_array_unref);
  wpl_code_free (ingest->run.code);
  g_free (ingest->request_path);
  g_free (ingest->folder);
  g_free (ingest->capture_range);
  g_free (ingest->cupti_path);
  g_free (ingest);
}

static WplFeatures
choose_features (const WplIngestOptions *options)
{
  /* Calls tell which GPU work was launched inside a capture window, even if they are not kept. */
  gboolean calls = !options->gpu_only || options->capture != WPL_CAPTURE_ALL;

  return (calls ? WPL_FEATURE_CALLS : 0) | (options->gpu_only ? 0 : WPL_FEATURE_OVERHEAD) |
         (options->all_calls && !options->gpu_only ? WPL_FEATURE_NOISE_CALLS : 0) |
         (options->call_stacks && !options->gpu_only ? WPL_FEATURE_CALL_STACKS : 0) |
         (options->unified_memory ? WPL_FEATURE_UNIFIED_MEMORY : 0) |
         (options->allocations ? WPL_FEATURE_ALLOCATIONS : 0) |
         (options->metrics ? WPL_FEATURE_COUNTERS : 0) |
         (options->pc_sampling ? WPL_FEATURE_PC_SAMPLES : 0) |
         (options->no_replay ? WPL_FEATURE_NO_REPLAY : 0) |
         (options->instruction_counts ? WPL_FEATURE_INSTRUCTIONS : 0) |
         (options->pm_sampling ? WPL_FEATURE_PM_SAMPLES : 0);
}

char **
wpl_ingest_edit_environment (WplIngest *ingest, char **envp, const char *library_path)
{
  g_autofree char *features = g_strdup_printf ("%u", choose_features (&ingest->run.options));

  envp = g_environ_setenv (envp, "CUDA_INJECTION64_PATH", library_path, TRUE);
  envp = g_environ_setenv (envp, "NVTX_INJECTION64_PATH", library_path, TRUE);
  envp = g_environ_setenv (envp, WPL_ENV_SOCKET, ingest->address.sun_path, TRUE);
  envp = g_environ_setenv (envp, WPL_ENV_FEATURES, features, TRUE);
  if (ingest->request_path)
    envp = g_environ_setenv (envp, WPL_ENV_REQUEST, ingest->request_path, TRUE);
  if (ingest->cupti_path)
    envp = g_environ_setenv (envp, WPL_ENV_CUPTI, ingest->cupti_path, TRUE);
  return envp;
}

int
wpl_ingest_get_fd (WplIngest *ingest)
{
  return ingest->epoll;
}

static WplId
add_process (WplIngest *ingest, int64_t pid)
{
  WplProcess process = WPL_PROCESS_INIT;

  process.pid = pid;
  process.host = ingest->run.host;
  WplId id = wpl_writer_add_process (ingest->run.writer, &process);
  g_hash_table_insert (ingest->run.processes, GINT_TO_POINTER (pid), GUINT_TO_POINTER (id));
  return id;
}

WplId
wpl_ingest_intern_process (WplIngest *ingest, int64_t pid)
{
  WplId id = GPOINTER_TO_UINT (g_hash_table_lookup (ingest->run.processes, GINT_TO_POINTER (pid)));

  if (id != 0)
    return id;
  g_hash_table_add (ingest->unclaimed, GINT_TO_POINTER (pid));
  return add_process (ingest, pid);
}

/* After an exec the pid is the same, but CUDA's ids start again: that is a new process. */
static WplId
claim_process (WplIngest *ingest, int64_t pid)
{
  if (g_hash_table_remove (ingest->unclaimed, GINT_TO_POINTER (pid)))
    return wpl_ingest_intern_process (ingest, pid);
  return add_process (ingest, pid);
}

static void
accept_connections (WplIngest *ingest)
{
  int socket;

  while ((socket = accept4 (ingest->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0) {
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt (socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid ()) {
      close (socket);
      continue;
    }
    watch (ingest, socket);
    WplClient *client = wpl_client_new (&ingest->run, claim_process (ingest, peer.pid), peer.pid);
    g_ptr_array_add (ingest->connections, wpl_connection_new (socket, client));
    ingest->run.seen.n_processes++;
  }
}

gboolean
wpl_ingest_drain (WplIngest *ingest)
{
  struct epoll_event events[64];
  gboolean behind = FALSE;

  /* The events only wake the caller: every connection is looked at anyway. */
  epoll_wait (ingest->epoll, events, G_N_ELEMENTS (events), 0);
  accept_connections (ingest);
  for (guint i = 0; i < ingest->connections->len;) {
    WplConnectionState state =
        wpl_connection_drain (ingest->connections->pdata[i], &ingest->scratch);

    behind |= state == WPL_CONNECTION_BEHIND;
    if (state == WPL_CONNECTION_ENDED)
      g_ptr_array_remove_index (ingest->connections, i);
    else
      i++;
  }
  return behind;
}

static gboolean
have_all_flushed (WplIngest *ingest)
{
  for (guint i = 0; i < ingest->connections->len; i++)
    if (!wpl_connection_has_flushed (ingest->connections->pdata[i]))
      return FALSE;
  return TRUE;
}

static gboolean
flush (WplIngest *ingest, gboolean last, int timeout_ms)
{
  gint64 deadline = g_get_monotonic_time () + timeout_ms * G_TIME_SPAN_MILLISECOND;

  wpl_ingest_drain (ingest);
  for (guint i = 0; i < ingest->connections->len; i++)
    wpl_connection_ask_to_flush (ingest->connections->pdata[i], last);
  for (;;) {
    gboolean flushed = have_all_flushed (ingest);
    gboolean behind = wpl_ingest_drain (ingest);

    if (flushed || g_get_monotonic_time () >= deadline)
      return flushed;
    if (!behind)
      poll (NULL, 0, 1);
  }
}

gboolean
wpl_ingest_flush (WplIngest *ingest, int timeout_ms)
{
  return flush (ingest, FALSE, timeout_ms);
}

gboolean
wpl_ingest_flush_for_kill (WplIngest *ingest, int timeout_ms)
{
  return flush (ingest, TRUE, timeout_ms);
}

static void
finish_measurements (WplRun *run)
{
  g_autoptr (WplMeasurementWriter) measurements = g_steal_pointer (&run->measurements);
  g_autoptr (GError) error = NULL;

  if (!wpl_measurement_writer_finish (measurements, &error))
    wpl_writer_add_problem (run->writer, &(WplProblem){"counters-failed", error->message,
                                                       WPL_SEVERITY_LOSS, .count = 1});
}

void
wpl_ingest_finish (WplIngest *ingest)
{
  wpl_ingest_flush (ingest, FINAL_FLUSH_TIMEOUT_MS);
  for (guint i = 0; i < ingest->connections->len; i++)
    wpl_connection_finish (ingest->connections->pdata[i], &ingest->scratch);
  g_ptr_array_set_size (ingest->connections, 0);
  wpl_code_finish (&ingest->run);
  finish_measurements (&ingest->run);
  for (guint i = 0; i < ingest->run.idleness->len && !ingest->run.has_work; i++)
    wpl_writer_add_problem (ingest->run.writer,
                            &g_array_index (ingest->run.idleness, WplProblem, i));
}

WplIngestSeen
wpl_ingest_get_seen (WplIngest *ingest)
{
  WplIngestSeen seen = ingest->run.seen;

  seen.n_connected = ingest->connections->len;
  return seen;
}

WplId
wpl_ingest_find_device (WplIngest *ingest, const char *uuid)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (ingest->run.devices, uuid));
}
