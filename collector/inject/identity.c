#include "collector/inject/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/inject/channel.h"

#define MAX_NAME_BYTES 256
#define MAX_VARIABLES_BYTES 1024
#define MAX_COMMAND_BYTES 8192

/* The innermost launcher comes first: torchrun may run under srun. */
static const char *const rank_variables[] = {
    "RANK",        "OMPI_COMM_WORLD_RANK", "PMIX_RANK",    "PMI_RANK", "MV2_COMM_WORLD_RANK",
    "PALS_RANKID", "FLUX_TASK_RANK",       "SLURM_PROCID",
};
static const char *const other_variables[] = {
    "LOCAL_RANK",           "WORLD_SIZE",   "OMPI_COMM_WORLD_LOCAL_RANK",
    "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",     "MPI_LOCALRANKID",
    "GROUP_RANK",           "SLURM_NODEID", "SLURM_LOCALID",
    "SLURM_NTASKS",
};

/* -1 unless the variable holds a plain number: nothing else of the environment is stored. */
static int32_t
read_variable (const char *name)
{
  const char *text = getenv (name);
  char *end;
  long value = text ? strtol (text, &end, 10) : -1;

  return value >= 0 && value <= INT32_MAX && end != text && *end == '\0' ? (int32_t) value : -1;
}

static void
append_variables (char *text, const char *const *names, size_t n_names)
{
  for (size_t i = 0; i < n_names; i++) {
    int32_t value = read_variable (names[i]);
    size_t length = strlen (text);

    if (value >= 0)
      snprintf (text + length, MAX_VARIABLES_BYTES - length, "%s%s=%d", length ? " " : "", names[i],
                value);
  }
}

static size_t
read_command_line (char *text)
{
  int file = open ("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);

  if (file < 0)
    return 0;
  ssize_t length = read (file, text, MAX_COMMAND_BYTES - 1);
  close (file);
  if (length <= 0)
    return 0;
  return length + (text[length - 1] != '\0');
}

int32_t
wpl_identity_get_rank (void)
{
  int32_t rank = -1;

  for (size_t i = 0; i < WPL_N_ITEMS (rank_variables) && rank < 0; i++)
    rank = read_variable (rank_variables[i]);
  return rank;
}

void
wpl_identity_send (void)
{
  WplWireProcess *record = wpl_channel_reserve (
      sizeof *record + MAX_NAME_BYTES + MAX_VARIABLES_BYTES + MAX_COMMAND_BYTES, WPL_SEND_NOW);

  if (!record)
    return;
  record->parent_pid = getppid ();
  record->rank = wpl_identity_get_rank ();

  char *text = (char *) (record + 1);
  snprintf (text, MAX_NAME_BYTES, "%s", program_invocation_short_name);
  text += strlen (text) + 1;
  append_variables (text, rank_variables, WPL_N_ITEMS (rank_variables));
  append_variables (text, other_variables, WPL_N_ITEMS (other_variables));
  text += strlen (text) + 1;
  for (size_t i = read_command_line (text); i > 0; i--)
    record->n_arguments += text[i - 1] == '\0';
  wpl_ring_publish (record, WPL_WIRE_PROCESS);
}

uint32_t
wpl_identity_get_thread (void)
{
  static _Thread_local struct {
    uint32_t generation;
    uint32_t id;
  } self;

  if (self.generation != wpl_channel_get_generation ()) {
    char name[17] = "";

    self.generation = wpl_channel_get_generation ();
    self.id = syscall (SYS_gettid);
    prctl (PR_GET_NAME, name);
    /* A thread that nobody named has the start of the program's name, which says nothing. */
    if (strncmp (name, program_invocation_short_name, strlen (name)) != 0)
      wpl_channel_send_name (WPL_WIRE_THREAD_NAME, self.id, 0, name, WPL_SEND_NOW);
  }
  return self.id;
}
