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
  GHashTable *frames; /* address → array of WplStackFrame, outermost first, without callers */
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
  stacks->frames =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, (GDestroyNotify) g_array_unref);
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

static WplStackFrame
make_frame (WplWriter *writer, const char *module, uint64_t address, const WplLocation *location)
{
  g_autofree char *function = location->function ? wpl_name_demangle (location->function)
                                                 : g_strdup_printf ("0x%" PRIx64, address);

  return (WplStackFrame){
      .function = wpl_writer_intern_string (writer, function),
      .module = wpl_writer_intern_string (writer, module),
      .file = wpl_writer_intern_string (writer, location->file),
      .line = MAX (location->line, 0),
  };
}

static GArray *
describe_address (WplClient *client, uint64_t return_address)
{
  const Module *module = find_module (client->stacks, return_address);
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (WplStackFrame));

  if (!module) {
    WplStackFrame frame = make_frame (client->writer, NULL, return_address, &(WplLocation){0});
    g_array_append_val (frames, frame);
  } else if (!module->is_machinery) {
    uint64_t address = return_address - module->span.bias;
    /* The call is the instruction before the one that it returns to. */
    g_autoptr (GArray) locations =
        wpl_symbols_locate (ensure_symbols (client->run, module->path), address - 1);

    for (guint i = 0; i < locations->len; i++) {
      WplStackFrame frame = make_frame (client->writer, module->path, address,
                                        &g_array_index (locations, WplLocation, i));
      g_array_prepend_val (frames, frame);
    }
  }
  return frames;
}

static const GArray *
get_frames (WplClient *client, uint64_t address)
{
  GArray *frames = g_hash_table_lookup (client->stacks->frames, &address);

  if (!frames) {
    frames = describe_address (client, address);
    g_hash_table_insert (client->stacks->frames, g_memdup2 (&address, sizeof address), frames);
  }
  return frames;
}

WplId
wpl_stacks_intern (WplClient *client, const uint64_t *addresses, uint32_t n_addresses)
{
  WplId caller = 0;

  for (uint32_t i = n_addresses; i > 0; i--) {
    const GArray *frames = get_frames (client, addresses[i - 1]);

    for (guint j = 0; j < frames->len; j++) {
      WplStackFrame frame = g_array_index (frames, WplStackFrame, j);

      frame.caller = caller;
      caller = wpl_writer_intern_stack_frame (client->writer, &frame);
    }
  }
  return caller;
}
