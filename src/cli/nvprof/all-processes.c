/* --profile-all-processes: listens for programs that start CUDA, and forks a recorder for each. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/attach.h"
#include "cli/command.h"
#include "cli/nvprof/job.h"
#include "session/preflight.h"

typedef struct {
  WplNvprofJob *job;
  int lock;
  int socket;
  int signals;
  sigset_t inherited_mask;
  GArray *recorders; /* of pid_t */
} Listener;

static gboolean
start_listening (Listener *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *lock_path = g_strconcat (path, ".lock", NULL);
  struct sockaddr_un address = {.sun_family = AF_UNIX};

  errno = ENAMETOOLONG;
  if (g_strlcpy (address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path ||
      g_mkdir_with_parents (folder, 0700) != 0 ||
      (self->lock = open (lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600)) < 0 ||
      flock (self->lock, LOCK_EX | LOCK_NB) != 0)
    return FALSE;
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    g_unlink (path);
  self->socket = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  return self->socket >= 0 &&
         bind (self->socket, (struct sockaddr *) &address, sizeof address) == 0 &&
         listen (self->socket, SOMAXCONN) == 0;
}

G_NORETURN static void
record_connected (Listener *self, int connection)
{
  WplSettings *settings;

  close (self->lock);
  close (self->socket);
  close (self->signals);
  dup2 (connection, STDIN_FILENO);
  close (connection);
  sigprocmask (SIG_SETMASK, &self->inherited_mask, NULL);
  settings = wpl_attach_new_settings (NULL);
  if (settings)
    wpl_nvprof_record (self->job, settings);
  wpl_nvprof_job_clear (self->job);
  _exit (WPL_STATUS_OK);
}

static void
accept_one (Listener *self)
{
  int connection = accept4 (self->socket, NULL, NULL, SOCK_CLOEXEC);
  pid_t recorder;

  if (connection < 0)
    return;
  recorder = fork ();
  if (recorder == 0)
    record_connected (self, connection);
  if (recorder > 0)
    g_array_append_val (self->recorders, recorder);
  close (connection);
}

static void
reap (Listener *self, int flags)
{
  for (guint i = self->recorders->len; i-- > 0;)
    if (waitpid (g_array_index (self->recorders, pid_t, i), NULL, flags) != 0)
      g_array_remove_index_fast (self->recorders, i);
}

/* No main loop runs here, since each recorder needs a fresh one after its fork. */
static void
serve (Listener *self)
{
  struct signalfd_siginfo info = {.ssi_signo = SIGCHLD};

  while (info.ssi_signo == SIGCHLD) {
    struct pollfd watched[] = {{self->signals, POLLIN}, {self->socket, POLLIN}};

    poll (watched, G_N_ELEMENTS (watched), -1);
    if (watched[0].revents && read (self->signals, &info, sizeof info) == sizeof info)
      reap (self, WNOHANG);
    else if (watched[1].revents)
      accept_one (self);
  }
  /* Ctrl-C has reached them already. */
  for (guint i = 0; i < self->recorders->len && info.ssi_code != SI_KERNEL; i++)
    kill (g_array_index (self->recorders, pid_t, i), SIGTERM);
}

int
wpl_nvprof_record_all (WplNvprofJob *job)
{
  static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
  g_autofree char *path = wpl_attach_dup_listener_path ();
  g_autoptr (GArray) recorders = g_array_new (FALSE, FALSE, sizeof (pid_t));
  Listener self = {job, .lock = -1, .socket = -1, .recorders = recorders};
  sigset_t set;

  if (!start_listening (&self, path)) {
    if (errno == EWOULDBLOCK)
      wpl_nvprof_job_fail (job, "Another nvprof --profile-all-processes is running. End it first.");
    else
      wpl_nvprof_job_fail (job,
                           "Cannot listen at %s: %s. Set XDG_RUNTIME_DIR to a local folder with "
                           "a short path, here and where \"warpline env\" runs.",
                           path, g_strerror (errno));
    return WPL_EXIT_OWN_FAILURE;
  }
  sigemptyset (&set);
  for (size_t i = 0; i < G_N_ELEMENTS (handled); i++)
    sigaddset (&set, handled[i]);
  sigprocmask (SIG_BLOCK, &set, &self.inherited_mask);
  self.signals = signalfd (-1, &set, SFD_CLOEXEC);

  wpl_printer_say (&job->printer, "Profiling all processes launched by user \"%s\"",
                   g_get_user_name ());
  wpl_printer_say (&job->printer,
                   "In each shell that starts them, first run: eval \"$(warpline env)\"");
  wpl_printer_say (&job->printer, "Type \"Ctrl-c\" to exit");
  wpl_printer_flush (&job->printer);
  serve (&self);

  g_unlink (path);
  close (self.socket);
  reap (&self, 0);
  close (self.signals);
  close (self.lock);
  return WPL_STATUS_OK;
}
