/* NVTX's way in: each module that uses NVTX loads the library that NVTX_INJECTION64_PATH names, and
 * lets it fill a table of functions. Ours need neither CUDA nor CUPTI, so ranges from before CUDA
 * starts, or from a program that never starts it, are kept.
 *
 * Each record carries its own text, and the collector pairs starts with ends. So there is next to
 * no state here, and none that a fork could spoil.
 */
#include "collector/inject/nvtx.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>
#include <string.h>

#include "collector/inject/channel.h"
#include "collector/inject/identity.h"
#include "collector/inject/library.h"

#define MAX_TEXT_BYTES 8192
#define MAX_DOMAINS 256 /* further ones are recorded in the default domain */

WPL_EXPORT int InitializeInjectionNvtx2 (NvtxGetExportTableFunc_t get_table);

/* Interned for good, since handles never expire. */
typedef struct Text {
  struct Text *next;
  uint32_t index;
  char text[];
} Text;

typedef struct {
  unsigned id;
  NvtxFunctionPointer function;
} Handler;

static _Atomic (Text *) domains;
static _Atomic (Text *) strings[1024];
static _Atomic uint64_t n_ranges;

/* A character takes up to four bytes. The program's locale plays no part. */
static const char *
encode_utf8 (const wchar_t *wide, char text[MAX_TEXT_BYTES])
{
  static const uint8_t first_byte[] = {0x00, 0xc0, 0xe0, 0xf0};
  char *end = text;

  for (; wide && *wide && end < text + MAX_TEXT_BYTES - 4; wide++) {
    uint32_t code = (uint32_t) *wide <= 0x10ffff ? (uint32_t) *wide : 0xfffd;
    int n_more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    *end++ = (char) (first_byte[n_more] | code >> (6 * n_more));
    while (n_more-- > 0)
      *end++ = (char) (0x80 | (code >> (6 * n_more) & 0x3f));
  }
  *end = '\0';
  return text;
}

#define UTF8(wide) encode_utf8 (wide, (char[MAX_TEXT_BYTES]){""})

static Text *
intern (_Atomic (Text *) *list, const char *text, uint32_t limit)
{
  size_t length = strnlen (text, MAX_TEXT_BYTES);

  for (;;) {
    Text *first = *list;

    for (Text *known = first; known; known = known->next)
      if (strncmp (known->text, text, MAX_TEXT_BYTES) == 0)
        return known;

    uint32_t index = first ? first->index + 1 : 1;
    Text *added = index < limit ? calloc (1, sizeof *added + length + 1) : NULL;
    if (!added)
      return NULL;
    added->next = first;
    added->index = index;
    memcpy (added->text, text, length);
    if (atomic_compare_exchange_strong (list, &first, added))
      return added;
    free (added);
  }
}

static nvtxDomainHandle_t
create_domain (const char *name)
{
  return (nvtxDomainHandle_t) intern (&domains, name ? name : "", MAX_DOMAINS);
}

static nvtxStringHandle_t
register_string (nvtxDomainHandle_t domain, const char *text)
{
  uint32_t hash = 0;

  for (const char *c = text; c && *c; c++)
    hash = hash * 31 + (uint8_t) *c;
  return (nvtxStringHandle_t) intern (&strings[hash % WPL_N_ITEMS (strings)], text ? text : "",
                                      UINT32_MAX);
}

static const char *
get_text (const void *handle)
{
  return handle ? ((const Text *) handle)->text : "";
}

static void
send_event (WplWireNvtx event, nvtxDomainHandle_t domain, const char *message)
{
  if (!wpl_channel_open ())
    return;

  size_t domain_size = strlen (get_text (domain)) + 1;
  size_t message_length = message ? strnlen (message, MAX_TEXT_BYTES) : 0;
  event.thread = wpl_identity_get_thread ();
  event.time_ns = wpl_now_ns ();

  char *room = wpl_channel_reserve (sizeof event + domain_size + message_length + 1, WPL_SEND_NOW);
  if (!room)
    return;
  memcpy (room, &event, sizeof event);
  memcpy (room + sizeof event, get_text (domain), domain_size);
  if (message)
    memcpy (room + sizeof event + domain_size, message, message_length);
  wpl_ring_publish (room, WPL_WIRE_NVTX);
}

static bool
read_payload (const nvtxEventAttributes_t *attributes, double *payload)
{
  switch (attributes->payloadType) {
  case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64:
    *payload = (double) attributes->payload.ullValue;
    return true;
  case NVTX_PAYLOAD_TYPE_INT64:
    *payload = (double) attributes->payload.llValue;
    return true;
  case NVTX_PAYLOAD_TYPE_DOUBLE:
    *payload = attributes->payload.dValue;
    return true;
  case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32:
    *payload = attributes->payload.uiValue;
    return true;
  case NVTX_PAYLOAD_TYPE_INT32:
    *payload = attributes->payload.iValue;
    return true;
  case NVTX_PAYLOAD_TYPE_FLOAT:
    *payload = attributes->payload.fValue;
    return true;
  default:
    return false;
  }
}

static void
send_attributes (WplWireNvtx event, nvtxDomainHandle_t domain,
                 const nvtxEventAttributes_t *attributes)
{
  if (!attributes) {
    send_event (event, domain, NULL);
    return;
  }
  event.category = attributes->category;
  event.has_color = attributes->colorType == NVTX_COLOR_ARGB;
  event.color = attributes->color;
  event.has_payload = read_payload (attributes, &event.payload);

  if (attributes->messageType == NVTX_MESSAGE_TYPE_ASCII)
    send_event (event, domain, attributes->message.ascii);
  else if (attributes->messageType == NVTX_MESSAGE_TYPE_UNICODE)
    send_event (event, domain, UTF8 (attributes->message.unicode));
  else if (attributes->messageType == NVTX_MESSAGE_TYPE_REGISTERED)
    send_event (event, domain, get_text (attributes->message.registered));
  else
    send_event (event, domain, NULL);
}

static uint32_t *
get_depth (nvtxDomainHandle_t domain)
{
  static _Thread_local uint32_t depths[MAX_DOMAINS];
  return &depths[domain ? ((const Text *) domain)->index : 0];
}

static WplWireNvtx
next_push (nvtxDomainHandle_t domain)
{
  return (WplWireNvtx){.type = WPL_NVTX_PUSH, .id = (*get_depth (domain))++};
}

static WplWireNvtx
next_start (void)
{
  return (WplWireNvtx){.type = WPL_NVTX_START, .id = ++n_ranges};
}

static void
domain_mark (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
  send_attributes ((WplWireNvtx){.type = WPL_NVTX_MARK}, domain, attributes);
}

static int
domain_push (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
  WplWireNvtx event = next_push (domain);

  send_attributes (event, domain, attributes);
  return (int) event.id;
}

static int
domain_pop (nvtxDomainHandle_t domain)
{
  uint32_t *depth = get_depth (domain);
  int level = *depth > 0 ? (int) --*depth : -1;

  send_event ((WplWireNvtx){.type = WPL_NVTX_POP, .id = level}, domain, NULL);
  return level;
}

void
wpl_nvtx_push (const char *domain, const char *name)
{
  nvtxDomainHandle_t handle = create_domain (domain);

  send_event (next_push (handle), handle, name);
}

void
wpl_nvtx_pop (const char *domain)
{
  domain_pop (create_domain (domain));
}

int
wpl_nvtx_push_unnamed (void *domain)
{
  return domain_push (domain, NULL);
}

int
wpl_nvtx_pop_by_handle (void *domain)
{
  return domain_pop (domain);
}

static nvtxRangeId_t
domain_start (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
  WplWireNvtx event = next_start ();

  send_attributes (event, domain, attributes);
  return event.id;
}

static void
domain_end (nvtxDomainHandle_t domain, nvtxRangeId_t range)
{
  send_event ((WplWireNvtx){.type = WPL_NVTX_END, .id = range}, domain, NULL);
}

static void
domain_name_category (nvtxDomainHandle_t domain, uint32_t category, const char *name)
{
  send_event ((WplWireNvtx){.type = WPL_NVTX_NAME_CATEGORY, .category = category}, domain, name);
}

static void
mark_text (const char *message)
{
  send_event ((WplWireNvtx){.type = WPL_NVTX_MARK}, NULL, message);
}

static int
push_text (const char *message)
{
  WplWireNvtx event = next_push (NULL);

  send_event (event, NULL, message);
  return (int) event.id;
}

static nvtxRangeId_t
start_text (const char *message)
{
  WplWireNvtx event = next_start ();

  send_event (event, NULL, message);
  return event.id;
}

static void
name_thread (uint32_t thread, const char *name)
{
  if (wpl_channel_open ())
    wpl_channel_send_name (WPL_WIRE_THREAD_NAME, thread, WPL_NAME_FROM_NVTX, name, WPL_SEND_NOW);
}

static void
name_stream (CUstream stream, const char *name)
{
  uint32_t id;

  if (wpl_cupti_is_attached () && stream &&
      wpl_cupti.GetStreamIdEx (NULL, stream, 0, &id) == CUPTI_SUCCESS)
    wpl_channel_send_name (WPL_WIRE_STREAM_NAME, id, WPL_NAME_FROM_NVTX, name, WPL_SEND_NOW);
}

/* The rest of NVTX is the same again, in the default domain or with wide text. */
/* clang-format off */
static void mark (const nvtxEventAttributes_t *attributes) { domain_mark (NULL, attributes); }
static int push (const nvtxEventAttributes_t *attributes) { return domain_push (NULL, attributes); }
static int pop (void) { return domain_pop (NULL); }
static nvtxRangeId_t start (const nvtxEventAttributes_t *attributes) { return domain_start (NULL, attributes); }
static void end (nvtxRangeId_t range) { domain_end (NULL, range); }
static void name_category (uint32_t id, const char *name) { domain_name_category (NULL, id, name); }
static void mark_wide (const wchar_t *text) { mark_text (UTF8 (text)); }
static int push_wide (const wchar_t *text) { return push_text (UTF8 (text)); }
static nvtxRangeId_t start_wide (const wchar_t *text) { return start_text (UTF8 (text)); }
static void name_category_wide (uint32_t id, const wchar_t *text) { name_category (id, UTF8 (text)); }
static void name_thread_wide (uint32_t id, const wchar_t *text) { name_thread (id, UTF8 (text)); }
static void name_stream_wide (CUstream stream, const wchar_t *text) { name_stream (stream, UTF8 (text)); }
static nvtxDomainHandle_t create_domain_wide (const wchar_t *text) { return create_domain (UTF8 (text)); }
static nvtxStringHandle_t register_string_wide (nvtxDomainHandle_t domain, const wchar_t *text) { return register_string (domain, UTF8 (text)); }
static void domain_name_category_wide (nvtxDomainHandle_t domain, uint32_t id, const wchar_t *text) { domain_name_category (domain, id, UTF8 (text)); }
/* clang-format on */

#define HANDLER(id, function)                        \
  {                                                  \
    NVTX_CBID_##id, (NvtxFunctionPointer) (function) \
  }

static const Handler core_handlers[] = {
    HANDLER (CORE_MarkEx, mark),
    HANDLER (CORE_MarkA, mark_text),
    HANDLER (CORE_MarkW, mark_wide),
    HANDLER (CORE_RangeStartEx, start),
    HANDLER (CORE_RangeStartA, start_text),
    HANDLER (CORE_RangeStartW, start_wide),
    HANDLER (CORE_RangeEnd, end),
    HANDLER (CORE_RangePushEx, push),
    HANDLER (CORE_RangePushA, push_text),
    HANDLER (CORE_RangePushW, push_wide),
    HANDLER (CORE_RangePop, pop),
    HANDLER (CORE_NameCategoryA, name_category),
    HANDLER (CORE_NameCategoryW, name_category_wide),
    HANDLER (CORE_NameOsThreadA, name_thread),
    HANDLER (CORE_NameOsThreadW, name_thread_wide),
    {0},
};
static const Handler domain_handlers[] = {
    HANDLER (CORE2_DomainMarkEx, domain_mark),
    HANDLER (CORE2_DomainRangeStartEx, domain_start),
    HANDLER (CORE2_DomainRangeEnd, domain_end),
    HANDLER (CORE2_DomainRangePushEx, domain_push),
    HANDLER (CORE2_DomainRangePop, domain_pop),
    HANDLER (CORE2_DomainNameCategoryA, domain_name_category),
    HANDLER (CORE2_DomainNameCategoryW, domain_name_category_wide),
    HANDLER (CORE2_DomainRegisterStringA, register_string),
    HANDLER (CORE2_DomainRegisterStringW, register_string_wide),
    HANDLER (CORE2_DomainCreateA, create_domain),
    HANDLER (CORE2_DomainCreateW, create_domain_wide),
    {0},
};
static const Handler driver_handlers[] = {
    HANDLER (CUDA_NameCuStreamA, name_stream),
    HANDLER (CUDA_NameCuStreamW, name_stream_wide),
    {0},
};
static const Handler runtime_handlers[] = {
    HANDLER (CUDART_NameCudaStreamA, name_stream),
    HANDLER (CUDART_NameCudaStreamW, name_stream_wide),
    {0},
};

/* NVTX turns the entries that we leave into no-ops. */
static void
install (const NvtxExportTableCallbacks *callbacks, NvtxCallbackModule module,
         const Handler *handlers)
{
  NvtxFunctionTable table = NULL;
  unsigned size = 0;

  if (!callbacks->GetModuleFunctionTable (module, &table, &size) || !table)
    return;
  for (; handlers->function; handlers++)
    if (handlers->id < size && table[handlers->id])
      *table[handlers->id] = handlers->function;
}

int
InitializeInjectionNvtx2 (NvtxGetExportTableFunc_t get_table)
{
  const NvtxExportTableCallbacks *callbacks = get_table (NVTX_ETID_CALLBACKS);

  if (!callbacks)
    return 0;
  install (callbacks, NVTX_CB_MODULE_CORE, core_handlers);
  install (callbacks, NVTX_CB_MODULE_CORE2, domain_handlers);
  install (callbacks, NVTX_CB_MODULE_CUDA, driver_handlers);
  install (callbacks, NVTX_CB_MODULE_CUDART, runtime_handlers);
  return 1;
}
