#include "collector/ingest/client.h"

#include <inttypes.h>
#include <string.h>

#include "base/names.h"
#include "collector/ingest/symbols.h"

typedef struct {
  WplWireModule span;
  char *path;
  gboolean is_machinery;
} Module;

struct WplStacks {
  GArray *modules;    /* Module, newest last */
  GHashTable *frames; /* address → WplStackFrame without its caller */
};

/* Between the program's call and the moment that its stack is taken. */
static const char *const machinery[] = {"libwarpline-inject", "libcupti", "libcuda.so", "libcudart",
                                        "libasan"};

static void
clear_module (gpointer module)
{
  g_free (((Module *) module)->path);
}

WplStacks *
wpl_stacks_new (void)
{
  WplStacks *stacks = g_new (WplStacks, 1);

  stacks->modules = g_array_new (FALSE, FALSE, sizeof (Module));
  g_array_set_clear_func (stacks->modules, clear_module);
  stacks->frames = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free);
  return stacks;
}

void
wpl_stacks_free (WplStacks *stacks)
{
  g_array_unref (stacks->modules);
  g_hash_table_unref (stacks->frames);
  g_free (stacks);
}

static const Module *
find_module (const WplStacks *stacks, uint64_t address)
{
  for (guint i = stacks->modules->len; i > 0; i--) {
    const Module *module = &g_array_index (stacks->modules, Module, i - 1);

    if (address >= module->span.start && address < module->span.end)
      return module;
  }
  return NULL;
}

gboolean
wpl_stacks_read_module (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireModule *record = data;
  const char *path = (const char *) (record + 1);
  const Module *known = find_module (client->stacks, record->start);

  if (known && known->span.bias == record->bias && strcmp (known->path, path) == 0)
    return TRUE;
  /* A library has taken the place of one that was unloaded. */
  if (known)
    g_hash_table_remove_all (client->stacks->frames);

  g_autofree char *name = g_path_get_basename (path);
  Module module = {*record, g_strdup (path)};
  for (size_t i = 0; i < G_N_ELEMENTS (machinery); i++)
    module.is_machinery |= g_str_has_prefix (name, machinery[i]);
  g_array_append_val (client->stacks->modules, module);
  return TRUE;
}

static WplSymbols *
ensure_symbols (WplRun *run, const char *path)
{
  WplSymbols *symbols = g_hash_table_lookup (run->symbols, path);

  if (!symbols) {
    symbols = wpl_symbols_new (path);
    g_hash_table_insert (run->symbols, g_strdup (path), symbols);
  }
  return symbols;
}

/* A frame of the machinery gets no function. */
static WplStackFrame
describe_frame (WplClient *client, uint64_t return_address)
{
  const Module *module = find_module (client->stacks, return_address);
  uint64_t address = return_address - (module ? module->span.bias : 0);
  WplLocation location = {0};

  if (module && module->is_machinery)
    return (WplStackFrame){0};
  /* The call is the instruction before the one that it returns to. */
  if (module)
    location = wpl_symbols_locate (ensure_symbols (client->run, module->path), address - 1);

  g_autofree char *function = location.function ? wpl_name_demangle (location.function)
                                                : g_strdup_printf ("0x%" PRIx64, address);
  return (WplStackFrame){
      .function = wpl_writer_intern_string (client->writer, function),
      .module = wpl_writer_intern_string (client->writer, module ? module->path : NULL),
      .file = wpl_writer_intern_string (client->writer, location.file),
      .line = MAX (location.line, 0),
  };
}

static WplStackFrame
get_frame (WplClient *client, uint64_t address)
{
  WplStackFrame *frame = g_hash_table_lookup (client->stacks->frames, &address);

  if (!frame) {
    frame = g_new (WplStackFrame, 1);
    *frame = describe_frame (client, address);
    g_hash_table_insert (client->stacks->frames, g_memdup2 (&address, sizeof address), frame);
  }
  return *frame;
}

WplId
wpl_stacks_intern (WplClient *client, const uint64_t *addresses, uint32_t n_addresses)
{
  WplId caller = 0;

  for (uint32_t i = n_addresses; i > 0; i--) {
    WplStackFrame frame = get_frame (client, addresses[i - 1]);

    frame.caller = caller;
    if (frame.function != 0)
      caller = wpl_writer_intern_stack_frame (client->writer, &frame);
  }
  return caller;
}
