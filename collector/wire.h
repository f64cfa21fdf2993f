/* What crosses from a profiled process to the collector.
 *
 * The process connects to the socket that WPL_ENV_SOCKET names, and sends WPL_WIRE_VERSION with a
 * sealed memfd: a WplWireShared, then the ring. After that the socket only tells each side that
 * the other is still there. Times are CLOCK_REALTIME nanoseconds. Where a record has text, it
 * follows the struct, and each piece ends with a zero byte.
 *
 * Both sides come from one build, so this is not a stored format; raise the version on any change.
 */
#pragma once

#include "collector/ring.h"
#include "session/variables.h"

#define WPL_WIRE_VERSION 3u

#define WPL_ENV_SOCKET "WARPLINE_SOCKET"
#define WPL_ENV_FEATURES "WARPLINE_FEATURES" /* WplFeatures, in decimal */
#define WPL_ENV_REQUEST "WARPLINE_REQUEST"   /* a file that holds a WplWireRequest */
#define WPL_ENV_RING_MB "WARPLINE_RING_MB"
#define WPL_ENV_STALL_MS "WARPLINE_STALL_MS"

#define WPL_WIRE_FLUSH_INTERVAL_MS 100
#define WPL_WIRE_MAX_RING_BYTES ((size_t) 4096 * 1024 * 1024)
#define WPL_WIRE_MAX_THREADS 1000 /* that are alive at once, and whose current call is known */
#define WPL_WIRE_MAX_NAMES 16384
#define WPL_WIRE_MAX_DEVICES 64 /* whose counters can be read */
#define WPL_WIRE_MAX_CUBIN_BYTES ((size_t) 512 * 1024 * 1024)
#define WPL_WIRE_MAX_FRAMES 64
#define WPL_WIRE_MAX_UNFINISHED 32 /* named at each flush; the rest are counted */

/* A call's id is CUPTI's callback id, plus this for the driver API. */
#define WPL_WIRE_DRIVER_CALLS 2048
#define WPL_WIRE_MAX_CALLS (2 * WPL_WIRE_DRIVER_CALLS)

typedef enum {
  WPL_FEATURE_CALLS = 1 << 0,
  WPL_FEATURE_NOISE_CALLS = 1 << 1,
  WPL_FEATURE_UNIFIED_MEMORY = 1 << 2,
  WPL_FEATURE_ALLOCATIONS = 1 << 3,
  WPL_FEATURE_CALL_STACKS = 1 << 4,
  WPL_FEATURE_OVERHEAD = 1 << 5,
  WPL_FEATURE_NO_REPLAY = 1 << 6, /* with counters: each kernel runs once, for one pass */
  /* At most one of these four, with a request. */
  WPL_FEATURE_COUNTERS = 1 << 8,
  WPL_FEATURE_PC_SAMPLES = 1 << 9,
  WPL_FEATURE_PM_SAMPLES = 1 << 10,
  WPL_FEATURE_INSTRUCTIONS = 1 << 11,
} WplFeatures;

#define WPL_FEATURES_THAT_MEASURE                                           \
  (WPL_FEATURE_COUNTERS | WPL_FEATURE_PC_SAMPLES | WPL_FEATURE_PM_SAMPLES | \
   WPL_FEATURE_INSTRUCTIONS)

/* With these, CUPTI may patch a kernel inside its launch, and no replay shields it from tracing. */
#define WPL_FEATURES_THAT_PATCH (WPL_FEATURE_NO_REPLAY | WPL_FEATURE_INSTRUCTIONS)

/* What to measure. Text: the pieces that inject/request.h lists. */
typedef struct {
  uint64_t launch_skip;
  uint64_t launch_count;
  int64_t start_ns; /* launches count only between these two */
  int64_t end_ns;
  uint64_t pm_interval_ns;
  uint32_t pc_period_log2;
  uint32_t after_profiler_start; /* and only between cudaProfilerStart() and cudaProfilerStop() */
  uint32_t pass; /* that this run takes, from 0, if the request has a folder for passes */
} WplWireRequest;

typedef enum {
  WPL_ENDING_UNKNOWN, /* still running, killed or crashed */
  WPL_ENDING_EXIT,    /* with the status in `ending_code` */
  WPL_ENDING_SIGNAL,  /* with the signal in `ending_code` */
  WPL_ENDING_EXEC,
} WplEnding;

/* The call that a thread is inside, for when it never returns. */
typedef struct {
  _Alignas(64) _Atomic uint32_t thread; /* 0 if the slot is free */
  _Atomic uint32_t call;                /* 0 between calls */
  uint32_t correlation;
  int64_t start_ns;
} WplWireThread;

typedef struct {
  WplRingCursors cursors;
  /* Either side raises `flush_asked`, a futex; the flush thread copies it when it has flushed. */
  _Alignas(64) _Atomic uint32_t flush_asked;
  _Atomic uint32_t flush_done;
  _Atomic uint32_t flush_is_last; /* the process is about to end: give up on unfinished work */
  _Atomic uint32_t flushing;      /* there is a flush thread */
  _Atomic uint32_t ending;        /* WplEnding */
  _Atomic int32_t ending_code;
  _Atomic uint64_t n_dropped;          /* for lack of room in the ring */
  _Atomic uint64_t n_dropped_by_cupti; /* or unreadable in its buffers */
  WplWireThread threads[WPL_WIRE_MAX_THREADS];
} WplWireShared;

#define WPL_WIRE_RING_OFFSET ((size_t) 65536)
_Static_assert(sizeof (WplWireShared) <= WPL_WIRE_RING_OFFSET, "the ring follows");

typedef enum {
  WPL_WIRE_PROCESS = 1,
  WPL_WIRE_STATUS,
  WPL_WIRE_FLUSHED,
  WPL_WIRE_THREAD_NAME, /* WplWireName, by thread id */
  WPL_WIRE_KERNEL_NAME, /* WplWireName, by a slot that may be given a new name later */
  WPL_WIRE_CALL_NAME,   /* WplWireName, by call id, with WplWireNameFlags */
  WPL_WIRE_STREAM_NAME, /* WplWireName, by stream id */
  WPL_WIRE_DEVICE,
  WPL_WIRE_CONTEXT,
  WPL_WIRE_STREAM,
  WPL_WIRE_KERNEL,
  WPL_WIRE_COPY,   /* WplWireTransfer */
  WPL_WIRE_MEMSET, /* WplWireTransfer */
  WPL_WIRE_CALL,
  WPL_WIRE_OVERHEAD,
  WPL_WIRE_ALLOCATION,
  WPL_WIRE_UNIFIED,
  WPL_WIRE_NVTX,
  WPL_WIRE_MODULE,
  WPL_WIRE_STACK,
  WPL_WIRE_ACTION,
  WPL_WIRE_LATENCY,
  WPL_WIRE_COUNTER_NAME, /* WplWireName, by index in the next set, with flags: "NAME UNIT" */
  WPL_WIRE_COUNTER_SET,
  WPL_WIRE_COUNTERS,
  WPL_WIRE_MEASURING,
  WPL_WIRE_MEASURED,
  WPL_WIRE_CUBIN,
  WPL_WIRE_FUNCTION,
  WPL_WIRE_PC_SAMPLES,
  WPL_WIRE_COUNTS,
  WPL_WIRE_N_KINDS
} WplWireKind;

/* Text: the name, the rank variables as NAME=VALUE with spaces between, then each argument. */
typedef struct {
  int32_t parent_pid;
  int32_t rank; /* -1 if none */
  uint32_t n_arguments;
} WplWireProcess;

typedef enum {
  WPL_STATUS_TRACING,            /* code: CUPTI's version; text: its path */
  WPL_STATUS_NO_CUPTI,           /* text: why one could not be loaded, if one was found */
  WPL_STATUS_CUPTI_TOO_OLD,      /* code: its version; text: its path */
  WPL_STATUS_CUPTI_TOO_NEW,      /* code: the driver's CUDA version, or 0; text: its path */
  WPL_STATUS_OTHER_PROFILER,     /* text: its name, if known */
  WPL_STATUS_CUPTI_FAILED,       /* nothing is traced; text: what failed, and why */
  WPL_STATUS_FEATURE_REFUSED,    /* the rest is traced; text: what, and why */
  WPL_STATUS_CUPTI_MESSAGE,      /* text: an error that CUPTI met in the background */
  WPL_STATUS_COUNTERS_FAILED,    /* code: the CUptiResult, or 0; text: what failed, and why */
  WPL_STATUS_KERNEL_SKIPPED,     /* it communicates; text: its name */
  WPL_STATUS_LAUNCH_SKIPPED,     /* a graph was being captured; text: the kernel's name */
  WPL_STATUS_SAMPLES_OVERFLOWED, /* PM sampling has ended */
  WPL_STATUS_PASSES_FAILED,      /* they could not be carried between runs; text: where, and why */
  WPL_STATUS_OTHER_CONTEXT,      /* than the one whose instructions are counted */
  WPL_N_STATUSES
} WplStatus;

typedef struct {
  uint32_t status; /* WplStatus */
  uint32_t code;
} WplWireStatus;

/* Everything that CUPTI had finished at `time_ns` precedes this record. */
typedef struct {
  int64_t time_ns;
  uint64_t n_unfinished;
  uint32_t gave_up; /* the program runs on, but the unfinished work will never get times */
} WplWireFlushed;

typedef enum {
  WPL_NAME_OF_LAUNCH = 1 << 0,
  WPL_NAME_FROM_NVTX = 1 << 1,
  WPL_NAME_LEFT_OUT = 1 << 2, /* a counter that does not fit the only pass; it has no index */
} WplWireNameFlags;

typedef struct {
  uint32_t id;
  uint32_t flags;
} WplWireName;

/* Text: the name. */
typedef struct {
  int64_t memory_bytes;
  int64_t memory_bytes_per_s;
  int64_t clock_hz;
  uint8_t uuid[16];
  uint32_t device;
  uint32_t visible;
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
  uint32_t l2_bytes;
  uint32_t is_mig_instance;
} WplWireDevice;

typedef struct {
  uint32_t context;
  uint32_t device;
} WplWireContext;

typedef enum {
  WPL_STREAM_UNKNOWN,
  WPL_STREAM_BLOCKING,
  WPL_STREAM_NON_BLOCKING,
  WPL_STREAM_DEFAULT,
} WplStreamType;

typedef struct {
  uint32_t context;
  uint32_t stream;
  uint32_t type; /* WplStreamType */
  int32_t priority;
} WplWireStream;

typedef struct {
  int64_t start_ns; /* both 0 if CUPTI could not time it */
  int64_t end_ns;
  uint64_t graph_node;
  uint32_t graph;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
  uint32_t correlation;
  uint32_t unfinished; /* so far: it is sent again when it has finished */
} WplWireWork;

typedef struct {
  WplWireWork work;
  uint32_t name; /* slot */
  uint32_t grid[3];
  uint16_t block[3];
  uint16_t registers;
  uint8_t cluster[3];
  uint8_t cooperative;
  uint32_t static_shared_bytes;
  uint32_t dynamic_shared_bytes;
  uint32_t shared_limit_bytes;
  uint32_t local_bytes;
} WplWireKernel;

/* Of the kernel that follows: when its launch entered a command buffer, and that went to the GPU.
 */
typedef struct {
  int64_t queued_ns;
  int64_t submitted_ns;
} WplWireLatency;

typedef struct {
  WplWireWork work;
  uint64_t bytes;
  uint32_t count;    /* of copies in a batch; 0 for one */
  uint8_t copy_kind; /* this and the next two are numbered as in CUPTI */
  uint8_t source_memory;
  uint8_t target_memory;
  uint8_t async;
} WplWireTransfer;

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  uint32_t thread;
  uint32_t call;
  uint32_t correlation;
  int32_t result;
} WplWireCall;

typedef enum {
  WPL_ACTION_NONE,
  WPL_ACTION_RECORD_EVENT,
  WPL_ACTION_STREAM_WAIT_EVENT,
  WPL_ACTION_SYNC_EVENT,
  WPL_ACTION_SYNC_STREAM,
  WPL_ACTION_SYNC_CONTEXT,
  WPL_ACTION_BEGIN_CAPTURE, /* of a stream into a graph */
  WPL_ACTION_END_CAPTURE,
  WPL_ACTION_PROFILER_START,
  WPL_ACTION_PROFILER_STOP,
} WplAction;

/* What a call that succeeded did, beyond taking time. */
typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  uint64_t event;  /* the handle */
  uint32_t action; /* WplAction */
  uint32_t correlation;
  uint32_t context; /* 0 if the stream is not of the current one */
  uint32_t stream;  /* 0 if none or unknown */
} WplWireAction;

typedef enum {
  WPL_OVERHEAD_OTHER,
  WPL_OVERHEAD_JIT,
  WPL_OVERHEAD_FLUSH,
  WPL_OVERHEAD_INSTRUMENTATION,
  WPL_OVERHEAD_RESOURCE,
  WPL_OVERHEAD_MODULE_LOADING,
  WPL_OVERHEAD_FUNCTION_LOADING,
  WPL_OVERHEAD_QUEUE_FULL,
  WPL_OVERHEAD_BUFFER_REQUEST,
  WPL_OVERHEAD_UNIFIED_MEMORY,
  WPL_N_OVERHEADS
} WplOverhead;

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  uint32_t cause;  /* WplOverhead */
  uint32_t thread; /* 0 if it is no thread's */
} WplWireOverhead;

typedef struct {
  int64_t time_ns;
  int64_t bytes; /* negative for a release */
  uint64_t address;
  uint32_t memory; /* numbered as in CUPTI */
  uint32_t device;
  uint32_t correlation;
} WplWireAllocation;

typedef enum {
  WPL_UNIFIED_TO_DEVICE,
  WPL_UNIFIED_TO_HOST,
  WPL_UNIFIED_TO_PEER,
  WPL_UNIFIED_CPU_FAULT,
  WPL_UNIFIED_GPU_FAULTS,
} WplUnified;

typedef struct {
  int64_t start_ns;
  int64_t end_ns;
  uint64_t amount; /* bytes or faults */
  uint64_t address;
  uint32_t type; /* WplUnified */
  uint32_t device;
} WplWireUnified;

typedef enum {
  WPL_NVTX_MARK,
  WPL_NVTX_PUSH,
  WPL_NVTX_POP,
  WPL_NVTX_START,
  WPL_NVTX_END,
  WPL_NVTX_NAME_CATEGORY,
} WplNvtxType;

/* Text: the domain's name, then the message. */
typedef struct {
  int64_t time_ns;
  uint64_t id; /* of a start or end; the depth of a push or pop */
  double payload;
  uint32_t thread;
  uint32_t category;
  uint32_t color;
  uint8_t type; /* WplNvtxType */
  uint8_t has_color;
  uint8_t has_payload;
} WplWireNvtx;

/* Text: the path. */
typedef struct {
  uint64_t bias;
  uint64_t start;
  uint64_t end;
} WplWireModule;

/* The stack of the thread's next call. Return addresses follow, innermost first. */
typedef struct {
  uint32_t thread;
  uint32_t n_frames;
} WplWireStack;

/* The counters that were named since the last set are the device's. Text: the chip's name. */
typedef struct {
  uint32_t device;
  uint32_t n_counters;
  uint32_t n_passes;
} WplWireCounterSet;

/* A double follows for each counter of the device's set. */
typedef struct {
  int64_t start_ns; /* of a sample; both 0 for the launch that is being measured */
  int64_t end_ns;
  uint32_t device;
} WplWireCounters;

/* Counters and samples belong to this launch until a WplWireMeasured. Text: the kernel's name. */
typedef struct {
  int64_t time_ns;
  uint64_t ordinal;
  uint32_t correlation;
  uint32_t device;
  uint32_t period_log2; /* of PC sampling, or 0 */
} WplWireMeasuring;

typedef struct {
  uint64_t dropped_samples;
  uint32_t succeeded;
} WplWireMeasured;

/* The next piece of a cubin follows. */
typedef struct {
  uint64_t checksum;
  uint64_t size;
  uint64_t offset;
} WplWireCubin;

/* The function that the next PC samples or counts are in. Text: its name. */
typedef struct {
  uint64_t checksum; /* of its cubin */
  uint32_t index;    /* in the cubin's symbol table; 0 if only the name is known */
} WplWireFunction;

/* Text: CUPTI's name for the stall reason. */
typedef struct {
  uint64_t pc_offset;
  uint32_t samples;
} WplWirePcSamples;

/* Each counts warps, unless its name says otherwise. */
typedef enum {
  WPL_SASS_WARPS,
  WPL_SASS_THREADS,
  WPL_SASS_THREADS_ON, /* whose predicate was true */
  WPL_SASS_LOADS,      /* from any memory */
  WPL_SASS_GLOBAL,     /* loads, stores and atomics */
  WPL_SASS_SECTORS,
  WPL_SASS_IDEAL_SECTORS,
  WPL_SASS_SHARED,
  WPL_SASS_WAVEFRONTS,
  WPL_SASS_IDEAL_WAVEFRONTS,
  WPL_SASS_UNIFORM, /* branches */
  WPL_SASS_DIVERGED,
  WPL_SASS_FIRST_OPTIONAL,                         /* not every chip has these instructions */
  WPL_SASS_ASYNC_COPIES = WPL_SASS_FIRST_OPTIONAL, /* from global to shared memory */
  WPL_SASS_MATRIX_LOADS,                           /* tensor cores that read shared memory */
  WPL_N_SASS_METRICS
} WplSassMetric;

/* Of one instruction that ran. */
typedef struct {
  uint64_t pc_offset;
  uint64_t values[WPL_N_SASS_METRICS];
} WplWireCounts;

/* These three are sent for each launch, so their size is the ring's reach. */
_Static_assert(sizeof (WplWireCall) == 32, "");
_Static_assert(sizeof (WplWireKernel) == 96, "");
_Static_assert(sizeof (WplWireTransfer) == 64, "");
