/* The databases of nvprof and Visual Profiler, each of one process, and saved sessions. */
#pragma once

#include "import/scratch.h"
#include "import/sqlite/activity.h"

/* CUPTI's CUpti_ActivityObjectKind, with what the object's id holds. */
enum {
  WPL_OBJECT_PROCESS = 1, /* pid */
  WPL_OBJECT_THREAD,      /* pid, thread */
  WPL_OBJECT_DEVICE,      /* device */
  WPL_OBJECT_CONTEXT,     /* device, context */
  WPL_OBJECT_STREAM,      /* device, context, stream */
};

/* A database, as a file by itself or from within a session. */
typedef struct {
  const char *path;
  char *command; /* if a session gives it */
  int process_key;
  gboolean is_rerun; /* an analysis run, whose measurements count and whose timeline does not */
  gboolean is_salvaged;
} WplEmbeddedProfile;

gboolean wpl_nvprof_recognize (WplDatabase *db);
gboolean wpl_read_nvprof (WplDatabase *db, const WplEmbeddedProfile *profile, WplBuilder *builder,
                          GError **error);

/* Unpacks a session's databases into `scratch`. Returns one WplEmbeddedProfile or more. */
GArray *wpl_nvvp_unpack_session (WplImporter *importer, WplScratch *scratch, GError **error);

/* The parts of wpl_read_nvprof(). The last reads the kernels too. */
void wpl_nvprof_read_target (WplActivity *activity, const WplEmbeddedProfile *profile);
void wpl_nvprof_read_markers (WplActivity *activity);
gboolean wpl_nvprof_read_measured_kernels (WplActivity *activity, gboolean is_rerun,
                                           GError **error);
