/* One --metrics or --events option, with the --devices and --kernels that came before it. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct WplRequest WplRequest;

/* What a scope is matched against. A name is "" if the program gave none. */
typedef struct {
  int64_t device;
  int64_t context;
  const char *context_name;
  int64_t stream;
  const char *stream_name;
  const char *kernel;
  const char *mangled_kernel;
  int64_t invocation; /* of this kernel, from 1 */
} WplLaunchPath;

/* `devices` and `kernels` are the options' values, or NULL. `names` may be "". */
WplRequest *wpl_request_new (const char *names, gboolean is_events, const char *devices,
                             const char *kernels, GError **error);
void wpl_request_free (WplRequest *request);

/* With "all" and the sets of the catalogue spelt out. */
const char *const *wpl_request_get_names (const WplRequest *request);

/* The same as the catalogue reads it: "all" stays one word, so that what a GPU lacks is no fault.
 */
const char *wpl_request_get_list (const WplRequest *request);

/* A message for each name that was left out, as unknown or no longer measurable. */
const GPtrArray *wpl_request_get_refusals (const WplRequest *request);

gboolean wpl_request_is_events (const WplRequest *request);

/* The expression for the kernel's name, or "" for any. */
const char *wpl_request_get_kernel (const WplRequest *request);

/* 0 unless the scope names just one. */
int64_t wpl_request_get_invocation (const WplRequest *request);

gboolean wpl_request_has_device (const WplRequest *request, int64_t device);
gboolean wpl_request_matches (const WplRequest *request, const WplLaunchPath *launch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplRequest, wpl_request_free)
