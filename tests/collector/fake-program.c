/* A CUDA program for machines without a GPU: `warpline record fake-program init "kernel axpy"`.
 * Each argument is a command, and @FILE stands for the lines of FILE.
 *
 *   init                         start CUDA with one GPU, context 1 and stream 7
 *   inject, device N ID NAME, context N DEVICE, stream N FLAG PRIORITY     the same in steps
 *   destroy-context N
 *   kernel NAME [STREAM [NS]]    also stuck (until `finish`), untimed, and renamed (one address)
 *   launch-call NAME [RESULT]    runs nothing; grid WIDTH, refuse-counters RESULT
 *   copy|peer-copy|memset BYTES [STREAM], graph NODES [STREAM], allocate ADDRESS BYTES
 *   call NAME [RESULT [INNER [ARGUMENT ARGUMENT]]], block NAME (enters it, and hangs)
 *   push NAME, pop, mark NAME    NVTX
 *   version N, clock NS, refuse KIND RESULT, drop N     CUPTI's side; kind 0 is the subscription
 *   enter|leave NAME CORRELATION CONTEXT RESULT ARGUMENT ARGUMENT, record HEX [TEXT], at NS,
 *   created CONTEXT DEVICE       what tests/gpu/spy-cupti.c captured
 *   repeat N K, threads N K, fork K     run the next K commands N times, on N threads, in a child
 *   exec (runs the rest), exit N, _exit N, raise SIGNAL, abort, scribble (over the ring)
 *   say TEXT, wait (for a line), sleep MS, hang, flushed, untraced (waits until tracing stops)
 */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/wire.h"
#include "fake-driver.h"

#define MAX_WORDS 8
#define MAX_THREADS 64
#define DEFAULT_STREAM 7
#define DEFAULT_KERNEL_NS 1000

typedef struct {
  const char *line;
  const char *words[MAX_WORDS]; /* "" past the last */
} Command;

typedef struct {
  size_t first;
  size_t end;
} Block;

static Command *commands;
static size_t n_commands;

static void *run_block (void *block);

static void
add_command (const char *line)
{
  char *rest = strdup (line);

  commands = realloc (commands, (n_commands + 1) * sizeof *commands); /* NOLINT */
  Command *command = &commands[n_commands++];
  command->line = strdup (line);
  for (size_t i = 0; i < MAX_WORDS; i++)
    command->words[i] = rest ? strsep (&rest, " ") : "";
}

static void
add_file (const char *path)
{
  FILE *file = fopen (path, "r");
  char *line = NULL;
  size_t size = 0;

  if (!file) {
    perror (path);
    exit (2);
  }
  while (getline (&line, &size, file) > 0) {
    line[strcspn (line, "\n")] = '\0';
    add_command (line);
  }
  free (line);
  fclose (file);
}

static bool
is (const Command *command, const char *name)
{
  return strcmp (command->words[0], name) == 0;
}

static int64_t
number_or (const Command *command, size_t index, int64_t fallback)
{
  return *command->words[index] ? strtoll (command->words[index], NULL, 0) : fallback;
}

static int64_t
number (const Command *command, size_t index)
{
  return number_or (command, index, 0);
}

/* The line from that word on. */
static const char *
text (const Command *command, size_t index)
{
  return *command->words[index] ? command->line + (command->words[index] - command->words[0]) : "";
}

static void
hang (void)
{
  for (;;)
    pause ();
}

static void
say (const char *line)
{
  puts (line);
  fflush (stdout);
}

static void
launch_renamed (const Command *command)
{
  static char name[64];

  snprintf (name, sizeof name, "%s", command->words[1]);
  fake_driver_launch (DEFAULT_STREAM, DEFAULT_KERNEL_NS, name, FAKE_FINISHED);
  fake_cupti_await_flush ();
}

static bool
run_work (const Command *command)
{
  uint32_t stream = number_or (command, 2, DEFAULT_STREAM);

  if (is (command, "kernel") || is (command, "stuck"))
    fake_driver_launch (stream, number_or (command, 3, DEFAULT_KERNEL_NS), command->words[1],
                        is (command, "stuck") ? FAKE_STUCK : FAKE_FINISHED);
  else if (is (command, "untimed"))
    fake_driver_launch (stream, -1, command->words[1], FAKE_FINISHED);
  else if (is (command, "renamed"))
    launch_renamed (command);
  else if (is (command, "launch-call"))
    fake_driver_call_launch (command->words[1], number (command, 2));
  else if (is (command, "grid"))
    fake_driver_set_grid (number (command, 1));
  else if (is (command, "finish"))
    fake_cupti_finish ();
  else if (is (command, "copy"))
    fake_driver_copy (stream, number (command, 1));
  else if (is (command, "peer-copy"))
    fake_driver_copy_to_peer (stream, number (command, 1));
  else if (is (command, "memset"))
    fake_driver_memset (stream, number (command, 1));
  else if (is (command, "graph"))
    fake_driver_launch_graph (stream, number (command, 1));
  else if (is (command, "allocate"))
    fake_driver_allocate (number (command, 1), number (command, 2));
  else if (is (command, "call"))
    fake_driver_call (command->words[1], *command->words[3] ? command->words[3] : NULL,
                      number (command, 4), number (command, 5), number (command, 2));
  else if (is (command, "push"))
    nvtxRangePushA (text (command, 1));
  else if (is (command, "pop"))
    nvtxRangePop ();
  else if (is (command, "mark"))
    nvtxMarkA (text (command, 1));
  else
    return false;
  return true;
}

static void
wait_until (uint64_t time_ns)
{
  for (uint64_t now; cuptiGetTimestamp (&now) == CUPTI_SUCCESS && now < time_ns;)
    if (time_ns - now > 200000)
      usleep (100);
}

static bool
run_setup (const Command *command)
{
  if (is (command, "init")) {
    fake_driver_inject ();
    fake_driver_add_device (0, 1, "Fake GPU");
    fake_driver_add_context (1, 0);
  } else if (is (command, "inject"))
    fake_driver_inject ();
  else if (is (command, "device"))
    fake_driver_add_device (number (command, 1), number (command, 2), text (command, 3));
  else if (is (command, "destroy-context"))
    fake_cupti_destroy_context (number (command, 1));
  else if (is (command, "context"))
    fake_driver_add_context (number (command, 1), number (command, 2));
  else if (is (command, "stream"))
    fake_driver_add_stream (number (command, 1), number (command, 2), number (command, 3));
  else if (is (command, "version"))
    fake_cupti_set_version (number (command, 1));
  else if (is (command, "clock"))
    fake_cupti_set_clock (number (command, 1));
  else if (is (command, "refuse"))
    fake_cupti_refuse (number (command, 1), number (command, 2));
  else if (is (command, "refuse-counters"))
    fake_cupti_refuse_counters (number (command, 1));
  else if (is (command, "drop"))
    fake_cupti_drop (number (command, 1));
  else if (is (command, "enter") || is (command, "leave"))
    fake_cupti_call (command->words[1], is (command, "enter") ? CUPTI_API_ENTER : CUPTI_API_EXIT,
                     number (command, 2), number (command, 3),
                     (const uint64_t[]){number (command, 5), number (command, 6)},
                     number (command, 4));
  else if (is (command, "created"))
    fake_cupti_create_context (number (command, 1), number (command, 2));
  else if (is (command, "record"))
    fake_driver_replay (command->words[1], *command->words[2] ? text (command, 2) : NULL);
  else if (is (command, "at"))
    wait_until (number (command, 1));
  else
    return false;
  return true;
}

/* As a program with a stray pointer might, just ahead of the collector. */
static void
scribble (void)
{
  FILE *maps = fopen ("/proc/self/maps", "r");
  char line[4096];

  while (maps && fgets (line, sizeof line, maps))
    if (strstr (line, "warpline-ring")) {
      uint8_t *map = (uint8_t *) strtoul (line, NULL, 16); /* NOLINT(performance-no-int-to-ptr) */
      memset (map + WPL_WIRE_RING_OFFSET + ((WplWireShared *) map)->cursors.head, 0x5a, 4096);
    }
  if (maps)
    fclose (maps);
}

static void
exec_rest (const Command *command)
{
  const char *argv[64] = {"fake-program"};

  for (size_t i = 1; command + i < commands + n_commands && i < 63; i++)
    argv[i] = command[i].line;
  execv ("/proc/self/exe", (char *const *) argv);
}

static bool
run_life (const Command *command)
{
  if (is (command, "exit"))
    exit (number (command, 1));
  else if (is (command, "_exit"))
    _exit (number (command, 1));
  else if (is (command, "abort"))
    abort ();
  else if (is (command, "raise"))
    raise (number (command, 1));
  else if (is (command, "exec"))
    exec_rest (command);
  else if (is (command, "scribble"))
    scribble ();
  else if (is (command, "say"))
    say (text (command, 1));
  else if (is (command, "wait"))
    while (!strchr ("\n\xff", getchar ()))
      continue;
  else if (is (command, "sleep"))
    usleep (number (command, 1) * 1000);
  else if (is (command, "flushed"))
    fake_cupti_await_flush ();
  else if (is (command, "untraced"))
    while (fake_cupti_is_enabled (CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
      usleep (2000);
  else if (is (command, "hang"))
    hang ();
  else if (is (command, "block")) {
    fake_driver_enter (command->words[1]);
    say ("blocked");
    hang ();
  } else
    return false;
  return true;
}

static void
run_on_threads (Block *block, int64_t n_threads)
{
  pthread_t threads[MAX_THREADS];

  for (int64_t i = 0; i < n_threads && i < MAX_THREADS; i++)
    pthread_create (&threads[i], NULL, run_block, block);
  for (int64_t i = 0; i < n_threads && i < MAX_THREADS; i++)
    pthread_join (threads[i], NULL);
}

static void
run_in_child (Block *block)
{
  pid_t child = fork ();
  int status;

  if (child == 0) {
    run_block (block);
    _exit (0);
  }
  if (waitpid (child, &status, 0) < 0 || status != 0)
    abort ();
}

/* Returns how many of the following commands it has used. */
static size_t
run_command (size_t index)
{
  const Command *command = &commands[index];
  size_t length = number (command, is (command, "fork") ? 1 : 2);
  Block block = {index + 1, index + 1 + length};

  if (is (command, "repeat"))
    for (int64_t i = number (command, 1); i > 0; i--)
      run_block (&block);
  else if (is (command, "threads"))
    run_on_threads (&block, number (command, 1));
  else if (is (command, "fork"))
    run_in_child (&block);
  else if (run_work (command) || run_setup (command) || run_life (command))
    return 0;
  else {
    fprintf (stderr, "fake-program: unknown command: %s\n", command->line);
    exit (2);
  }
  return length;
}

static void *
run_block (void *block)
{
  for (size_t i = ((Block *) block)->first; i < ((Block *) block)->end && i < n_commands; i++)
    i += run_command (i);
  return NULL;
}

int
main (int argc, char **argv)
{
  for (int i = 1; i < argc; i++)
    if (argv[i][0] == '@')
      add_file (argv[i] + 1);
    else
      add_command (argv[i]);

  for (const Command *command = commands; command < commands + n_commands; command++) {
    if (is (command, "call") || is (command, "block") || is (command, "enter") ||
        is (command, "leave"))
      fake_cupti_declare_call (command->words[1]);
    if (is (command, "call") && *command->words[3])
      fake_cupti_declare_call (command->words[3]);
  }
  run_block (&(Block){0, n_commands});
  return 0;
}
