/* NVTX ranges and marks, and the names of domains, categories and threads. */
#include <math.h>

#include "import/nsys/nsys.h"

#define NO_VALUE INT64_MIN

enum {
  NVTX_CATEGORY = 33,
  NVTX_MARK = 34,
  NVTX_THREAD = 39,
  NVTX_PUSH_POP = 59,
  NVTX_START_END = 60,
  NVTX_DOMAIN = 75,
};

typedef struct {
  WplActivity *activity;
  WplIdMap *domains;    /* names, by process and domain */
  WplIdMap *categories; /* names, by process, domain and category */

  /* The row. */
  int64_t start_ns;
  int64_t end_ns;
  int64_t global_tid;
  int64_t text_id;
  int64_t json_id;
  int64_t color;
  const char *text;
  const char *json;
  uint32_t type;
  uint32_t domain;
  uint32_t category;
  double payloads[6];
} Nvtx;

static WplId
get_name (Nvtx *nvtx)
{
  return nvtx->text ? wpl_builder_intern (nvtx->activity->builder, nvtx->text)
                    : wpl_activity_get_string (nvtx->activity, nvtx->text_id);
}

static int64_t
get_category_key (const Nvtx *nvtx, WplId process)
{
  return wpl_id_pair (process << 16 | (nvtx->domain & 0xffff), nvtx->category);
}

static void
take_name (Nvtx *nvtx)
{
  WplActivity *activity = nvtx->activity;
  const char *text = nvtx->text ? nvtx->text : wpl_activity_get_text (activity, nvtx->text_id);
  WplId process = wpl_activity_get_process (activity, nvtx->global_tid);

  if (nvtx->type == NVTX_DOMAIN)
    wpl_id_map_set (nvtx->domains, wpl_id_pair (process, nvtx->domain), get_name (nvtx));
  else if (nvtx->type == NVTX_CATEGORY)
    wpl_id_map_set (nvtx->categories, get_category_key (nvtx, process), get_name (nvtx));
  else if (text)
    wpl_nsys_name_thread (activity, process, WPL_GLOBAL_THREAD (nvtx->global_tid), text);
}

static WplSite
describe (Nvtx *nvtx, WplId process)
{
  WplSite site = {.kind = nvtx->type == NVTX_MARK ? WPL_KIND_MARK : WPL_KIND_RANGE,
                  .name = get_name (nvtx),
                  .flags = nvtx->type == NVTX_START_END ? WPL_SITE_ASYNC : 0};

  if (nvtx->color != NO_VALUE) {
    site.flags |= WPL_SITE_HAS_COLOR;
    site.color = (uint32_t) nvtx->color;
  }
  if (nvtx->category)
    site.category = wpl_id_map_get (nvtx->categories, get_category_key (nvtx, process));
  if (nvtx->category && !site.category)
    site.category = wpl_builder_intern_printf (nvtx->activity->builder, "%u", nvtx->category);
  return site;
}

static void
take_event (Nvtx *nvtx)
{
  WplActivity *activity = nvtx->activity;
  WplBuilder *builder = activity->builder;
  WplId process = wpl_activity_get_process (activity, nvtx->global_tid);
  WplId domain = wpl_id_map_get (nvtx->domains, wpl_id_pair (process, nvtx->domain));
  const char *json = nvtx->json ? nvtx->json : wpl_activity_get_text (activity, nvtx->json_id);
  WplSite site = describe (nvtx, process);
  WplEvent event = {nvtx->start_ns, site.kind == WPL_KIND_MARK ? nvtx->start_ns : nvtx->end_ns};

  if (nvtx->domain && !domain)
    domain = wpl_builder_intern_printf (builder, "Domain %u", nvtx->domain);
  event.track = wpl_builder_get_thread_track (builder, WPL_TRACK_RANGES, process,
                                              WPL_GLOBAL_THREAD (nvtx->global_tid), domain);
  for (size_t i = 0; i < G_N_ELEMENTS (nvtx->payloads); i++) {
    if (!isnan (nvtx->payloads[i]))
      wpl_event_set_value (&event, nvtx->payloads[i]);
  }
  if (json && json[0] == '{')
    event.fields[WPL_FIELD_DETAIL] = wpl_builder_intern (builder, json);
  if (event.end_ns == NO_VALUE)
    wpl_builder_add_unfinished (builder, &event, &site);
  else
    wpl_builder_add (builder, &event, &site);
}

#define BIND_NAME(nvtx)                                                             \
  WPL_BIND ("eventType", &(nvtx).type), WPL_BIND ("globalTid", &(nvtx).global_tid), \
      WPL_BIND ("text", &(nvtx).text), WPL_BIND ("textId", &(nvtx).text_id),        \
      WPL_BIND ("domainId", &(nvtx).domain), WPL_BIND ("category", &(nvtx).category)

/* Names may come after their first use, so the table is read twice. */
void
wpl_nsys_read_nvtx (WplActivity *activity)
{
  g_autoptr (WplIdMap) domains = wpl_id_map_new ();
  g_autoptr (WplIdMap) categories = wpl_id_map_new ();
  Nvtx nvtx = {
      activity,      domains,       categories,        .end_ns = NO_VALUE,
      .text_id = -1, .json_id = -1, .color = NO_VALUE, .payloads = {NAN, NAN, NAN, NAN, NAN, NAN}};
  g_autoptr (WplRows) names = WPL_ROWS (activity->db, "NVTX_EVENTS", BIND_NAME (nvtx));
  g_autoptr (WplRows) events = WPL_ROWS (
      activity->db, "NVTX_EVENTS", BIND_NAME (nvtx), WPL_BIND ("start", &nvtx.start_ns),
      WPL_BIND ("end", &nvtx.end_ns), WPL_BIND ("color", &nvtx.color),
      WPL_BIND ("jsonText", &nvtx.json), WPL_BIND ("jsonTextId", &nvtx.json_id),
      WPL_BIND ("uint64Value", &nvtx.payloads[0]), WPL_BIND ("int64Value", &nvtx.payloads[1]),
      WPL_BIND ("doubleValue", &nvtx.payloads[2]), WPL_BIND ("uint32Value", &nvtx.payloads[3]),
      WPL_BIND ("int32Value", &nvtx.payloads[4]), WPL_BIND ("floatValue", &nvtx.payloads[5]));

  while (wpl_rows_next (names)) {
    if (nvtx.type == NVTX_DOMAIN || nvtx.type == NVTX_CATEGORY || nvtx.type == NVTX_THREAD)
      take_name (&nvtx);
  }
  while (wpl_rows_next (events)) {
    if (nvtx.type == NVTX_MARK || nvtx.type == NVTX_PUSH_POP || nvtx.type == NVTX_START_END)
      take_event (&nvtx);
  }
}
