/* What a trace is made of. The collector and every importer describe a run with these plain
 * values, and everything after the store reads the same ones back.
 *
 * An event lies on a track (a stream, a thread's calls, a counter) and points to a site, which
 * holds all that repeats from one event to the next: kind, name, launch shape. Ids count from 1,
 * and 0 means "none". The numbers in the enums are part of the file format: append, never reorder.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef uint32_t WplId;

/* Stored times lie within ±WPL_TIME_LIMIT_NS (about 146 years), so differences cannot overflow. */
#define WPL_TIME_LIMIT_NS ((INT64_C (1) << 62) - 1)

typedef enum {
  WPL_KIND_GENERIC, /* an interval of a trace that is not about CUDA */
  WPL_KIND_KERNEL,
  WPL_KIND_MEMCPY,
  WPL_KIND_MEMSET,
  WPL_KIND_RUNTIME_CALL,
  WPL_KIND_DRIVER_CALL,
  WPL_KIND_RANGE,        /* NVTX range or user annotation, on a thread */
  WPL_KIND_MARK,         /* NVTX mark or other instant */
  WPL_KIND_OPERATOR,     /* framework operator */
  WPL_KIND_PYTHON,       /* Python frame */
  WPL_KIND_SYNC,         /* what a call waited for; has the call's times and correlation */
  WPL_KIND_EVENT_RECORD, /* a CUDA event placed in a stream; an instant at the call */
  WPL_KIND_OVERHEAD,     /* time spent by the profiler, or by the driver on modules and JIT */
  WPL_KIND_MIGRATION,    /* unified-memory transfer */
  WPL_KIND_PAGE_FAULT,   /* unified-memory faults; WPL_FIELD_COUNT of them */
  WPL_KIND_ALLOCATION,   /* an instant; WPL_FIELD_BYTES is negative for a release */
  WPL_KIND_SAMPLE,       /* a counter's value from this instant on */
  WPL_KIND_DIRECTIVE,    /* OpenACC or OpenMP interval */
  WPL_KIND_GPU_RANGE,    /* a range projected onto the GPU work that it launched */
  WPL_KIND_GRAPH,        /* the GPU span of one graph launch */
  WPL_KIND_BUSY,         /* a piece of the union of a device's work; made by the writer */
  WPL_N_KINDS
} WplKind;

/* A set of kinds. */
typedef uint32_t WplKinds;
#define WPL_KINDS(kind) (UINT32_C (1) << (kind))
#define WPL_KINDS_GPU_WORK \
  (WPL_KINDS (WPL_KIND_KERNEL) | WPL_KINDS (WPL_KIND_MEMCPY) | WPL_KINDS (WPL_KIND_MEMSET))
#define WPL_KINDS_CALLS (WPL_KINDS (WPL_KIND_RUNTIME_CALL) | WPL_KINDS (WPL_KIND_DRIVER_CALL))

/* Numbered as in CUPTI. */
typedef enum {
  WPL_COPY_UNKNOWN,
  WPL_COPY_HOST_TO_DEVICE,
  WPL_COPY_DEVICE_TO_HOST,
  WPL_COPY_HOST_TO_ARRAY,
  WPL_COPY_ARRAY_TO_HOST,
  WPL_COPY_ARRAY_TO_ARRAY,
  WPL_COPY_ARRAY_TO_DEVICE,
  WPL_COPY_DEVICE_TO_ARRAY,
  WPL_COPY_DEVICE_TO_DEVICE,
  WPL_COPY_HOST_TO_HOST,
  WPL_COPY_PEER_TO_PEER,
  WPL_N_COPY_KINDS
} WplCopyKind;

/* Numbered as in CUPTI. */
typedef enum {
  WPL_MEMORY_UNKNOWN,
  WPL_MEMORY_PAGEABLE,
  WPL_MEMORY_PINNED,
  WPL_MEMORY_DEVICE,
  WPL_MEMORY_ARRAY,
  WPL_MEMORY_MANAGED,
  WPL_MEMORY_DEVICE_STATIC,
  WPL_MEMORY_MANAGED_STATIC,
  WPL_N_MEMORY_KINDS
} WplMemoryKind;

/* Numbered as in CUPTI. */
typedef enum {
  WPL_SYNC_UNKNOWN,
  WPL_SYNC_EVENT,             /* the thread waits for WPL_FIELD_CUDA_EVENT */
  WPL_SYNC_STREAM_WAIT_EVENT, /* WPL_FIELD_STREAM waits for WPL_FIELD_CUDA_EVENT */
  WPL_SYNC_STREAM,            /* the thread waits for WPL_FIELD_STREAM */
  WPL_SYNC_CONTEXT,           /* the thread waits for the whole context */
  WPL_N_SYNC_KINDS
} WplSyncKind;

typedef enum {
  WPL_SITE_UNFINISHED = 1 << 0, /* never ended; its end is where the recording stopped */
  WPL_SITE_ASYNC = 1 << 1,      /* an asynchronous copy or memset, or a start/end range */
  WPL_SITE_COOPERATIVE = 1 << 2,
  WPL_SITE_HAS_COLOR = 1 << 3,
  WPL_SITE_SIZE_UNKNOWN = 1 << 4,    /* the source gave no size for this copy or memset */
  WPL_SITE_ON_GPU = 1 << 5,          /* a page fault of the GPU, not of the CPU */
  WPL_SITE_SHARED_COMBINED = 1 << 8, /* static_shared_bytes is static and dynamic together */
} WplSiteFlags;

/* Only uint32_t members, so that the writer can hash and compare it as bytes. */
typedef struct {
  uint32_t kind;  /* WplKind */
  WplId name;     /* as the source spells it: a kernel's name may be mangled */
  uint32_t flags; /* WplSiteFlags */
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t cluster[3];
  uint32_t registers; /* per thread */
  uint32_t static_shared_bytes;
  uint32_t dynamic_shared_bytes;
  uint32_t local_bytes;        /* per thread */
  uint32_t shared_limit_bytes; /* shared memory per SM that the driver set up for the launch */
  uint32_t copy_kind;          /* WplCopyKind, for copies and migrations */
  uint32_t source_memory;      /* WplMemoryKind */
  uint32_t target_memory;      /* WplMemoryKind; also of memsets and allocations */
  uint32_t sync_kind;          /* WplSyncKind */
  WplId category;              /* string: NVTX or Chrome category */
  uint32_t color;              /* ARGB, with WPL_SITE_HAS_COLOR */
} WplSite;

/* Values that vary from event to event. One that is 0 throughout a chunk takes no room. */
typedef enum {
  WPL_FIELD_BYTES,
  WPL_FIELD_RESULT,     /* a call's return code */
  WPL_FIELD_GRAPH,      /* CUDA graph id */
  WPL_FIELD_GRAPH_NODE, /* CUDA graph node id */
  WPL_FIELD_STREAM,     /* track id of the stream that a sync or an event record is about */
  WPL_FIELD_CUDA_EVENT, /* CUDA event id */
  WPL_FIELD_SYNC_ID,    /* equal in a wait and the event record that it waits for, where known */
  WPL_FIELD_ADDRESS,
  WPL_FIELD_VALUE,    /* a sample or an NVTX payload: use wpl_event_get_value() */
  WPL_FIELD_STACK,    /* id of the innermost WplStackFrame */
  WPL_FIELD_EXTERNAL, /* a framework's id, equal in an operator and the work that it caused */
  WPL_FIELD_DETAIL,   /* string id: a JSON object with whatever else the source knows */
  WPL_FIELD_COUNT,    /* faults in a group, copies in a batch */
  WPL_N_FIELDS
} WplField;

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  uint64_t correlation; /* equal in a call and its GPU work; per process; 0 for none */
  WplId track;
  WplId site;
  uint32_t depth; /* lane within the track; when writing, the first one to try */
  int64_t fields[WPL_N_FIELDS];
} WplEvent;

typedef enum {
  WPL_TRACK_GENERIC,     /* per thread */
  WPL_TRACK_STREAM,      /* kernels, copies and memsets; native_id is the stream */
  WPL_TRACK_RUNTIME_API, /* per thread; native_id is the thread id, as for the next five */
  WPL_TRACK_DRIVER_API,
  WPL_TRACK_RANGES,    /* ranges and marks of one thread and NVTX domain */
  WPL_TRACK_OPERATORS, /* operators and directives */
  WPL_TRACK_PYTHON,
  WPL_TRACK_OVERHEAD,
  WPL_TRACK_SYNC, /* per process, with device and context if known: syncs, event records */
  WPL_TRACK_UNIFIED_MEMORY, /* per process and device; device 0 for CPU faults */
  WPL_TRACK_ALLOCATIONS,    /* per process and device; device 0 for host memory */
  WPL_TRACK_COUNTER,        /* samples of one counter, which `label` names */
  WPL_TRACK_GPU_RANGES,     /* per stream, or per device with native_id -1 */
  WPL_TRACK_GRAPHS,         /* per device */
  /* The writer derives the next two from the streams, per device. They repeat what the streams
   * hold, so queries pass over them unless asked for them by id. */
  WPL_TRACK_BUSY,
  WPL_TRACK_COPIES, /* per process too, for the correlation; native_id is the WplCopyKind */
  WPL_N_TRACK_KINDS
} WplTrackKind;

typedef enum {
  WPL_TRACK_DEFAULT_STREAM = 1 << 0, /* the legacy default stream */
  WPL_TRACK_NON_BLOCKING = 1 << 1,   /* does not synchronise with the default stream */
  WPL_TRACK_BLOCKING = 1 << 2,       /* known to; with neither flag, the source does not say */
} WplTrackFlags;

typedef struct {
  /* These six are the track's identity. */
  uint32_t kind; /* WplTrackKind */
  WplId process;
  WplId device;
  uint32_t context;
  int64_t native_id;
  WplId label; /* string: NVTX domain, or counter name */

  WplId name;     /* string: what the program called this stream or thread */
  WplId unit;     /* string, for counters: "B", "B/s", "%", "W", "MHz", "°C" or other text */
  uint32_t flags; /* WplTrackFlags */
  int32_t priority;
} WplTrack;

typedef struct {
  int64_t pid;
  int64_t parent_pid;
  WplId host;             /* string */
  WplId name;             /* string */
  WplId command;          /* string */
  int32_t rank;           /* -1 if none */
  int32_t exit_status;    /* as a shell gives it (128 + signal); -1 if unknown */
  int64_t clock_shift_ns; /* already added to this process's times, to align it with others */
  int64_t clock_uncertainty_ns;
} WplProcess;

#define WPL_PROCESS_INIT          \
  {                               \
    .rank = -1, .exit_status = -1 \
  }

/* A property that the source does not give is 0. */
typedef struct {
  WplId name;      /* string */
  WplId uuid;      /* string */
  WplId host;      /* string */
  int32_t ordinal; /* the number that the program knew it by */
  uint32_t compute_major;
  uint32_t compute_minor;
  uint32_t sm_count;
  uint32_t warp_size;
  uint32_t max_threads_per_sm;
  uint32_t max_threads_per_block;
  uint32_t max_blocks_per_sm;
  uint32_t registers_per_sm;
  uint32_t registers_per_block;
  uint32_t shared_bytes_per_sm;
  uint32_t shared_bytes_per_block;
  uint32_t copy_engines;
  int64_t memory_bytes;
  int64_t l2_bytes;
  int64_t memory_bytes_per_s;
  int64_t clock_hz;
} WplDevice;

/* Call stacks form a tree: a frame points to its caller, whose id is lower. */
typedef struct {
  WplId caller;
  WplId function; /* string */
  WplId module;   /* string */
  WplId file;     /* string */
  uint32_t line;
} WplStackFrame;

typedef enum {
  WPL_SEVERITY_NOTE,    /* worth knowing; nothing is missing */
  WPL_SEVERITY_WARNING, /* something was repaired or estimated, or explains an empty result */
  WPL_SEVERITY_LOSS,    /* records are missing; a span, if any, is hatched on the timeline */
} WplSeverity;

typedef struct {
  const char *kind;    /* stable id for scripts, such as "dropped-records" */
  const char *message; /* cause and fix, in whole sentences, without the count */
  WplSeverity severity;
  WplId process;
  int64_t count;
  int64_t start_ns; /* the span that it concerns; none if the two are equal */
  int64_t end_ns;
} WplProblem;

/* Keys of the trace's metadata, which is text. */
#define WPL_META_SOURCE "source"   /* "Warpline", or the imported format's name and version */
#define WPL_META_COMMAND "command" /* quoted for a shell */
#define WPL_META_HOST "host"
#define WPL_META_SETTINGS "settings" /* the launch settings, as a session file holds them */
/* Where the rest of an unfinished copy is: ssh's name for the host, and the path there. */
#define WPL_META_REMOTE_HOST "remote_host"
#define WPL_META_REMOTE_PATH "remote_path"
#define WPL_META_EXIT_STATUS "exit_status"
#define WPL_META_EPOCH_NS                                                 \
  "epoch_ns" /* nanoseconds since 1970 at which the source's clock read 0 \
              */
/* By process, in a recording of a part of a run. Lines of "BEFORE AFTER KERNEL": how many launches
 * were left out before the first that was kept, and how many were then kept without a gap. */
#define WPL_META_LEFT_OUT "process.%u.left_out"
#define WPL_META_NOTE "note"             /* shown beside the title, such as "Example recording" */
#define WPL_META_WORLD_SIZE "world_size" /* how many ranks the job had */
#define WPL_META_MERGED_FILES "merged_files" /* how many, if the trace was made of several */
#define WPL_META_DERIVED "derived"           /* "slice" or "export", if made from another trace */

/* A format for the key of one process's metadata, from its id and a name such as the next. */
#define WPL_META_OF_PROCESS "process.%u.%s"
/* How a merged process's clock was aligned: "reference", "host" (it shares an aligned clock),
 * "collectives", "wall" or "none". */
#define WPL_META_CLOCK "clock"

static inline int64_t
wpl_event_get_duration (const WplEvent *event)
{
  return event->end_ns - event->start_ns;
}

double wpl_event_get_value (const WplEvent *event);
void wpl_event_set_value (WplEvent *event, double value);

gboolean wpl_track_is_derived (const WplTrack *track);

/* Whether the track's native_id is a thread's. */
gboolean wpl_track_is_thread (const WplTrack *track);

/* Stable lower-case words for JSON and SQL, such as "kernel" and "pageable". */
const char *wpl_kind_get_id (WplKind kind);
const char *wpl_memory_kind_get_id (WplMemoryKind kind);
const char *wpl_sync_kind_get_id (WplSyncKind kind);

/* "HtoD" and the like. A copy's site is named "Memcpy HtoD", and a memset's "Memset". */
const char *wpl_copy_kind_get_id (WplCopyKind kind);
