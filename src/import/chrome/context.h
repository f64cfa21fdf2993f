/* What the dialects of Chrome trace share: the event being read, and the file's processes and
 * threads. Names may come after the events, so they are applied at the end. */
#pragma once

#include "import/chrome/faults.h"
#include "import/chrome/texts.h"

#define WPL_CHROME_MAX_TRACKS 65536

/* A "pid" or "tid": a number, or text such as "CPU functions". */
typedef struct {
  int64_t number;
  WplId label;
} WplChromeId;

/* What a process of the file stands for, where its name tells. */
typedef enum {
  WPL_ROLE_NONE,
  WPL_ROLE_OWN_GPU, /* in our own exports */
  WPL_ROLE_XLA_HOST,
  WPL_ROLE_XLA_GPU,
  WPL_ROLE_TF1_STREAM,
  WPL_ROLE_TF1_REPEAT, /* repeats what the streams hold */
  WPL_ROLE_ROCPROF_GPU,
  WPL_ROLE_ROCPROF_COPIES,
  WPL_ROLE_ROCPROF_HIP,
  WPL_ROLE_ROCPROF_HSA,
} WplChromeRole;

typedef struct {
  WplChromeId pid;
  WplId id; /* in the trace; 0 until it has an event */
  WplId name;
  gboolean is_alias;      /* `id` is another process's */
  gboolean keeps_name;    /* the trace has a better one than `name` */
  gboolean has_intervals; /* that were read by its role */
  WplChromeRole role;
  int64_t device; /* for roles on a GPU */
  int64_t stream;
  int32_t ordinal; /* these two for WPL_ROLE_OWN_GPU */
  WplId host;
} WplChromeProcess;

typedef struct {
  WplChromeId pid;
  WplChromeId tid;
  WplChromeProcess *process;
  char *name;
  gboolean has_intervals; /* that were read by its name */
  WplId tracks[WPL_N_TRACK_KINDS];
  int64_t last_work_ns[2]; /* see rocprof.c */
  GArray *open;            /* nullable; see generic.c */
} WplChromeThread;

typedef struct {
  WplWriter *writer;
  WplTexts *texts;
  WplFaults faults;
  const char *source; /* the dialect that was recognised, or NULL */

  WplJsonEvent json; /* the current event */
  int64_t offset;
  int64_t start_ns;
  int64_t end_ns;

  GHashTable *processes;
  GHashTable *threads;
  GPtrArray *thread_list; /* in order of appearance */
  WplChromeThread *last_thread;
  GHashTable *devices;
  WplId n_processes;
  WplId owner;
  gboolean owner_is_unclaimed;
  gboolean has_too_many_tracks;

  struct {
    WplKind kind;
    WplId name;
    WplId id;
  } sites[1024]; /* the latest, by name */

  GArray *work_at_zero;
  int64_t n_events;
  int64_t first_ns;
  int64_t last_ns;
} WplChrome;

WplChrome *wpl_chrome_new (WplWriter *writer);
void wpl_chrome_free (WplChrome *chrome);

/* Applies names, and settles the GPU work at time 0. */
void wpl_chrome_finish (WplChrome *chrome);

static inline const WplJsonValue *
wpl_chrome_field (const WplChrome *chrome, WplKey key)
{
  return wpl_json_get (&chrome->json.fields, key);
}

static inline const WplJsonValue *
wpl_chrome_arg (const WplChrome *chrome, WplKey key)
{
  return wpl_json_get (&chrome->json.args, key);
}

static inline gboolean
wpl_chrome_has_arg (const WplChrome *chrome, WplKey key)
{
  return wpl_json_has (&chrome->json.args, key);
}

static inline int64_t
wpl_chrome_int_arg (const WplChrome *chrome, WplKey key, int64_t fallback)
{
  return wpl_chrome_has_arg (chrome, key)
             ? wpl_json_get_int (wpl_chrome_arg (chrome, key), fallback)
             : fallback;
}

/* A correlation or the like; 0 if it is missing or negative. */
static inline uint64_t
wpl_chrome_id_arg (const WplChrome *chrome, WplKey key)
{
  int64_t id = wpl_chrome_int_arg (chrome, key, 0);

  return MAX (id, 0);
}

/* Counts a fault at the current event. */
void wpl_chrome_add_fault (WplChrome *chrome, WplFault fault);

/* The current event's name and thread. */
WplId wpl_chrome_intern_name (WplChrome *chrome);
WplChromeThread *wpl_chrome_get_thread (WplChrome *chrome);

/* The current event's arguments, for WPL_FIELD_DETAIL. */
WplId wpl_chrome_intern_detail (WplChrome *chrome, WplKeyFlags omitted);

WplChromeProcess *wpl_chrome_get_process (WplChrome *chrome, WplChromeId pid);
WplId wpl_chrome_get_process_id (WplChrome *chrome, WplChromeProcess *process);

/* Chrome traces list a GPU as a process, whereas its work belongs to the process that launched it:
 * the owner. That is the latest process made so, or one that the first such process becomes. */
WplId wpl_chrome_get_owner (WplChrome *chrome);
void wpl_chrome_set_owner (WplChrome *chrome, WplChromeProcess *process);

/* Puts the events of a process that is not a real one into the owner. */
void wpl_chrome_merge_into_owner (WplChrome *chrome, WplChromeProcess *process);

WplId wpl_chrome_get_device (WplChrome *chrome, int64_t ordinal);

/* 0 if no event is on the device. */
WplId wpl_chrome_find_device (WplChrome *chrome, int64_t ordinal);

WplId wpl_chrome_intern_track (WplChrome *chrome, const WplTrack *track);
WplId wpl_chrome_get_thread_track (WplChrome *chrome, WplChromeThread *thread, WplTrackKind kind);

/* Each gives `event` its site and the current event's times, and adds it. */
void wpl_chrome_add (WplChrome *chrome, const WplSite *site, WplEvent *event);
void wpl_chrome_add_named (WplChrome *chrome, WplKind kind, WplId name, WplEvent *event);
void wpl_chrome_add_gpu_work (WplChrome *chrome, WplSite *site, WplEvent *event);

void wpl_chrome_add_sample (WplChrome *chrome, const WplTrack *counter, double value);

/* Adds an event that is complete. */
void wpl_chrome_write (WplChrome *chrome, const WplEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplChrome, wpl_chrome_free)
