/* The part that a call or a piece of GPU work plays in a run, as told by its name. The runtime, the
 * driver and HIP name their calls alike, so one table serves all three.
 */
#pragma once

#include "store/trace.h"

typedef enum {
  WPL_ROLE_OTHER_CALL,
  WPL_ROLE_LAUNCH,
  WPL_ROLE_GRAPH_LAUNCH,
  WPL_ROLE_BLOCKING_COPY_CALL,
  WPL_ROLE_ASYNC_COPY_CALL,
  WPL_ROLE_MEMSET_CALL,
  WPL_ROLE_DEVICE_SYNC,
  WPL_ROLE_STREAM_SYNC,
  WPL_ROLE_EVENT_SYNC,
  WPL_ROLE_QUERY,
  WPL_ROLE_STREAM_WAIT,
  WPL_ROLE_ALLOCATE,
  WPL_ROLE_FREE,
  WPL_ROLE_MODULE_LOAD,
  /* GPU work: */
  WPL_ROLE_KERNEL,
  WPL_ROLE_COMMUNICATION, /* a kernel of NCCL or the like */
  WPL_ROLE_COPY,
  WPL_ROLE_MEMSET,
} WplRole;

WplRole wpl_role_of_site (const WplTrace *trace, WplId site);

static inline gboolean
wpl_role_is_work (WplRole role)
{
  return role >= WPL_ROLE_KERNEL;
}

static inline gboolean
wpl_role_is_sync (WplRole role)
{
  return role >= WPL_ROLE_DEVICE_SYNC && role <= WPL_ROLE_QUERY;
}

/* Whether the call's purpose is to give the GPU work. */
static inline gboolean
wpl_role_submits (WplRole role)
{
  return role >= WPL_ROLE_LAUNCH && role <= WPL_ROLE_MEMSET_CALL;
}

static inline gboolean
wpl_site_is_pageable_copy (const WplSite *site)
{
  return site->kind == WPL_KIND_MEMCPY && site->copy_kind != WPL_COPY_HOST_TO_HOST &&
         (site->source_memory == WPL_MEMORY_PAGEABLE || site->target_memory == WPL_MEMORY_PAGEABLE);
}

static inline gboolean
wpl_site_copies_to_device (const WplSite *site)
{
  return site->kind == WPL_KIND_MEMCPY &&
         (site->copy_kind == WPL_COPY_HOST_TO_DEVICE || site->copy_kind == WPL_COPY_HOST_TO_ARRAY);
}

static inline gboolean
wpl_site_copies_to_host (const WplSite *site)
{
  return site->kind == WPL_KIND_MEMCPY &&
         (site->copy_kind == WPL_COPY_DEVICE_TO_HOST || site->copy_kind == WPL_COPY_ARRAY_TO_HOST);
}

/* Whether the name is that of a kernel of cuBLAS, cuDNN or the like, which users cannot change. */
gboolean wpl_is_library_kernel (const char *name);
