/* Shares one model of a document's run between the panels that need it. The model is built on the
 * first worker that asks. A run too large to model unasked gets a model of the selected range.
 */
#pragma once

#include "analysis/model/extent.h"
#include "ui/document.h"

typedef enum {
  WPL_ADVICE_ERROR_RECORDING, /* analysing would take time from the program being measured */
  WPL_ADVICE_ERROR_LARGE,     /* until wpl_advisor_allow_any_size() */
} WplAdviceError;

#define WPL_ADVICE_ERROR (wpl_advice_error_quark ())
GQuark wpl_advice_error_quark (void);

#define WPL_TYPE_ADVISOR (wpl_advisor_get_type ())
G_DECLARE_FINAL_TYPE (WplAdvisor, wpl_advisor, WPL, ADVISOR, GObject)

/* Calls `changed (owner)` whenever a request would be about something else: on a new range, and
 * when any size is allowed or no longer. */
void wpl_advisor_follow (WplDocument *document, gpointer owner, GCallback changed);

void wpl_advisor_allow_any_size (WplDocument *document, gboolean allowed);
gboolean wpl_advisor_allows_any_size (WplDocument *document);

/* Made on the main thread, for a job's input. */
typedef struct {
  WplAdvisor *advisor;
  WplScope scope; /* the selected range, or the run */
  gboolean any_size;
  GError *error;
} WplModelRequest;

void wpl_model_request_init (WplModelRequest *request, WplDocument *document);
void wpl_model_request_clear (WplModelRequest *request);

/* For a worker: it may take seconds. Returns NULL with `request->error` set. */
WplModel *wpl_model_request_dup_model (WplModelRequest *request, WplTrace *trace,
                                       GCancellable *cancellable);
