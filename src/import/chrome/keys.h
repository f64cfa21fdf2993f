/* The JSON keys that some dialect reads. The parser turns each into a number once, so that finding
 * a member is an array look-up. */
#pragma once

#include <glib.h>

typedef enum {
  WPL_KEY_OF_EVENT = 1 << 0, /* a member of an event itself, not of its "args" */
  WPL_KEY_OF_FILE = 1 << 1,  /* a member of the outermost object */
  /* Left out of an event's detail: it is stored elsewhere, or differs in every event. */
  WPL_KEY_NOT_DETAIL = 1 << 2,
} WplKeyFlags;

#define WPL_KEYS(KEY)                                                \
  KEY (PH, "ph", WPL_KEY_OF_EVENT)                                   \
  KEY (CAT, "cat", WPL_KEY_OF_EVENT)                                 \
  KEY (NAME, "name", WPL_KEY_OF_EVENT)                               \
  KEY (PID, "pid", WPL_KEY_OF_EVENT)                                 \
  KEY (TID, "tid", WPL_KEY_OF_EVENT)                                 \
  KEY (TS, "ts", WPL_KEY_OF_EVENT)                                   \
  KEY (DUR, "dur", WPL_KEY_OF_EVENT)                                 \
  KEY (ARGS, "args", WPL_KEY_OF_EVENT)                               \
  KEY (ID, "id", WPL_KEY_OF_EVENT | WPL_KEY_NOT_DETAIL)              \
  KEY (ID2, "id2", WPL_KEY_OF_EVENT)                                 \
  KEY (SCOPE, "s", WPL_KEY_OF_EVENT)                                 \
  KEY (BINDING, "bp", WPL_KEY_OF_EVENT)                              \
  KEY (COLOR, "cname", WPL_KEY_OF_EVENT)                             \
  KEY (THREAD_TS, "tts", WPL_KEY_OF_EVENT)                           \
  KEY (THREAD_DUR, "tdur", WPL_KEY_OF_EVENT)                         \
  KEY (TRACE_EVENTS, "traceEvents", WPL_KEY_OF_FILE)                 \
  KEY (TRACE_NAME, "traceName", WPL_KEY_OF_FILE)                     \
  KEY (SCHEMA_VERSION, "schemaVersion", WPL_KEY_OF_FILE)             \
  KEY (DISPLAY_TIME_UNIT, "displayTimeUnit", WPL_KEY_OF_FILE)        \
  KEY (BASE_TIME, "baseTimeNanoseconds", WPL_KEY_OF_FILE)            \
  KEY (DEVICE_PROPERTIES, "deviceProperties", WPL_KEY_OF_FILE)       \
  KEY (COMPUTE_PROPERTIES, "computeProperties", WPL_KEY_OF_FILE)     \
  KEY (DISTRIBUTED_INFO, "distributedInfo", WPL_KEY_OF_FILE)         \
  KEY (HOST_NAME, "host_name", WPL_KEY_OF_FILE)                      \
  KEY (ROCPROFILER_SDK, "rocprofiler-sdk-tool", WPL_KEY_OF_FILE)     \
  /* PyTorch */                                                      \
  KEY (DEVICE, "device", WPL_KEY_NOT_DETAIL)                         \
  KEY (CONTEXT, "context", WPL_KEY_NOT_DETAIL)                       \
  KEY (STREAM, "stream", WPL_KEY_NOT_DETAIL)                         \
  KEY (PROCESS, "process", WPL_KEY_NOT_DETAIL)                       \
  KEY (CORRELATION, "correlation", WPL_KEY_NOT_DETAIL)               \
  KEY (EXTERNAL_ID, "External id", WPL_KEY_NOT_DETAIL)               \
  KEY (OLD_EXTERNAL_ID, "external id", WPL_KEY_NOT_DETAIL)           \
  KEY (EXTERNAL_TS, "external ts", WPL_KEY_NOT_DETAIL)               \
  KEY (GRID, "grid", WPL_KEY_NOT_DETAIL)                             \
  KEY (BLOCK, "block", WPL_KEY_NOT_DETAIL)                           \
  KEY (REGISTERS, "registers per thread", WPL_KEY_NOT_DETAIL)        \
  KEY (SHARED_MEMORY, "shared memory", WPL_KEY_NOT_DETAIL)           \
  KEY (GRAPH_ID, "graph id", WPL_KEY_NOT_DETAIL)                     \
  KEY (GRAPH_NODE_ID, "graph node id", WPL_KEY_NOT_DETAIL)           \
  KEY (BYTES, "bytes", WPL_KEY_NOT_DETAIL)                           \
  KEY (COUNT, "count", 0)                                            \
  KEY (ADDRESS, "address", 0)                                        \
  KEY (COPY_KIND, "copy kind", WPL_KEY_NOT_DETAIL)                   \
  KEY (SOURCE_KIND, "src kind", WPL_KEY_NOT_DETAIL)                  \
  KEY (TARGET_KIND, "dst kind", WPL_KEY_NOT_DETAIL)                  \
  KEY (BANDWIDTH, "memory bandwidth (GB/s)", WPL_KEY_NOT_DETAIL)     \
  KEY (QUEUED, "queued", WPL_KEY_NOT_DETAIL)                         \
  KEY (BLOCKS_PER_SM, "blocks per SM", WPL_KEY_NOT_DETAIL)           \
  KEY (WARPS_PER_SM, "warps per SM", WPL_KEY_NOT_DETAIL)             \
  KEY (OCCUPANCY, "est. achieved occupancy %", 0)                    \
  KEY (CALLBACK_ID, "cbid", WPL_KEY_NOT_DETAIL)                      \
  KEY (EVENT_INDEX, "Ev Idx", WPL_KEY_NOT_DETAIL)                    \
  KEY (RECORD_ID, "Record function id", WPL_KEY_NOT_DETAIL)          \
  KEY (SEQUENCE_NUMBER, "Sequence number", WPL_KEY_NOT_DETAIL)       \
  KEY (COLLECTIVE_NUMBER, "Seq", WPL_KEY_NOT_DETAIL)                 \
  KEY (FORWARD_THREAD, "Fwd thread id", WPL_KEY_NOT_DETAIL)          \
  KEY (OLD_DEVICE, "Device", WPL_KEY_NOT_DETAIL)                     \
  KEY (OLD_TRACE_NAME, "Trace name", WPL_KEY_NOT_DETAIL)             \
  KEY (OLD_TRACE_ITERATION, "Trace iteration", WPL_KEY_NOT_DETAIL)   \
  KEY (INPUT_DIMS, "Input Dims", 0)                                  \
  KEY (INPUT_TYPE, "Input type", 0)                                  \
  KEY (INPUT_STRIDES, "Input Strides", 0)                            \
  KEY (CONCRETE_INPUTS, "Concrete Inputs", 0)                        \
  KEY (PYTHON_ID, "Python id", WPL_KEY_NOT_DETAIL)                   \
  KEY (PYTHON_PARENT_ID, "Python parent id", WPL_KEY_NOT_DETAIL)     \
  KEY (WAIT_STREAM, "wait_on_stream", 0)                             \
  KEY (WAIT_RECORD, "wait_on_cuda_event_record_corr_id", 0)          \
  KEY (WAIT_EVENT, "wait_on_cuda_event_id", 0)                       \
  KEY (MEMORY_BYTES, "Bytes", 0)                                     \
  KEY (MEMORY_ADDRESS, "Addr", 0)                                    \
  KEY (MEMORY_DEVICE, "Device Id", 0)                                \
  KEY (MEMORY_DEVICE_TYPE, "Device Type", 0)                         \
  KEY (MEMORY_ALLOCATED, "Total Allocated", 0)                       \
  KEY (MEMORY_RESERVED, "Total Reserved", 0)                         \
  /* TensorFlow and JAX */                                           \
  KEY (CORRELATION_ID, "correlation_id", WPL_KEY_NOT_DETAIL)         \
  KEY (CONTEXT_ID, "context_id", WPL_KEY_NOT_DETAIL)                 \
  KEY (KERNEL_DETAILS, "kernel_details", WPL_KEY_NOT_DETAIL)         \
  KEY (MEMCPY_DETAILS, "memcpy_details", WPL_KEY_NOT_DETAIL)         \
  KEY (MEMSET_DETAILS, "memset_details", WPL_KEY_NOT_DETAIL)         \
  KEY (CUDA_GRAPH_ID, "cuda_graph_id", WPL_KEY_NOT_DETAIL)           \
  KEY (CUDA_GRAPH_NODE_ID, "cuda_graph_node_id", WPL_KEY_NOT_DETAIL) \
  KEY (GROUP_ID, "group_id", WPL_KEY_NOT_DETAIL)                     \
  KEY (PARENT_ID, "parent_id", WPL_KEY_NOT_DETAIL)                   \
  KEY (SCOPE_RANGE_ID, "scope_range_id", WPL_KEY_NOT_DETAIL)         \
  /* rocprof */                                                      \
  KEY (BEGIN_NS, "BeginNs", WPL_KEY_NOT_DETAIL)                      \
  KEY (END_NS, "EndNs", WPL_KEY_NOT_DETAIL)                          \
  KEY (DEV_ID, "dev-id", WPL_KEY_NOT_DETAIL)

typedef enum {
  WPL_KEY_OTHER,
#define WPL_KEY_ENUMERATOR(id, text, flags) WPL_KEY_##id,
  WPL_KEYS (WPL_KEY_ENUMERATOR)
#undef WPL_KEY_ENUMERATOR
  WPL_N_KEYS
} WplKey;

extern const guint8 wpl_key_flags[WPL_N_KEYS];

WplKey wpl_key_find (const char *text, size_t size);
