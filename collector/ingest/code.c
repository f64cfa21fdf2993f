/* The code that samples and counts point into. All that is needed to show it goes into the trace
 * here, where the program's sources and the toolkit are. */
#include "collector/ingest/client.h"

#include <gelf.h>
#include <glib/gi18n.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/names.h"
#include "metrics/disassembly.h"
#include "metrics/perfworks.h"

#define INSTRUCTION_BYTES 16 /* since Volta */
#define MAX_DISASSEMBLERS 8
#define MAX_SOURCE_BYTES (16 << 20)
#define MAX_STORED_CUBIN_BYTES (16 << 20)

typedef struct {
  uint64_t checksum;
  GBytes *bytes; /* kept to the end, since CUPTI caches what it has read of them */
  WplId id;      /* 0 unless it is in the trace */
} Module;

struct WplSampledFunction {
  WplCodeFunction row;  /* owns its name */
  GArray *sass;         /* WplSassLine, or NULL */
  Module *module;       /* NULL if it did not arrive */
  uint64_t lines_until; /* the offsets below this have been looked up */
};

struct WplCode {
  GHashTable *arriving;  /* process → GByteArray */
  GHashTable *modules;   /* checksum → Module */
  GHashTable *functions; /* "CHECKSUM INDEX NAME" → WplSampledFunction */
  GHashTable *files;     /* path → id */
  void *cupti;
};

static void
free_module (gpointer module)
{
  g_bytes_unref (((Module *) module)->bytes);
  g_free (module);
}

static void
free_function (gpointer data)
{
  WplSampledFunction *function = data;

  g_clear_pointer (&function->sass, g_array_unref);
  g_free ((char *) function->row.name);
  g_free (function);
}

WplCode *
wpl_code_new (void)
{
  WplCode *code = g_new0 (WplCode, 1);

  code->arriving = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_byte_array_unref);
  code->modules = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_module);
  code->functions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_function);
  code->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return code;
}

void
wpl_code_free (WplCode *code)
{
  g_hash_table_unref (code->arriving);
  g_hash_table_unref (code->functions);
  g_hash_table_unref (code->modules);
  g_hash_table_unref (code->files);
  g_free (code);
}

gboolean
wpl_code_read_cubin (WplClient *client, const void *data, size_t extra_size)
{
  const WplWireCubin *piece = data;
  WplCode *code = client->run->code;
  gpointer process = GUINT_TO_POINTER (client->process);

  if (piece->offset == 0)
    g_hash_table_insert (code->arriving, process, g_byte_array_new ());

  GByteArray *bytes = g_hash_table_lookup (code->arriving, process);
  if (!bytes || piece->offset != bytes->len || piece->size <= piece->offset ||
      piece->size > WPL_WIRE_MAX_CUBIN_BYTES)
    return FALSE;
  g_byte_array_append (bytes, (const uint8_t *) (piece + 1),
                       MIN (extra_size, piece->size - piece->offset));
  if (bytes->len < piece->size)
    return TRUE;

  if (!g_hash_table_contains (code->modules, &piece->checksum)) {
    Module *module = g_new (Module, 1);

    *module = (Module){piece->checksum, g_bytes_new (bytes->data, bytes->len)};
    g_hash_table_insert (code->modules, &module->checksum, module);
  }
  g_hash_table_remove (code->arriving, process);
  return TRUE;
}

/* For a machine that has nvdisasm to read later. */
static WplId
store_module (WplRun *run, Module *module, const char *function)
{
  size_t size = 0;
  const void *bytes = module ? g_bytes_get_data (module->bytes, &size) : NULL;

  if (!module || size > MAX_STORED_CUBIN_BYTES) {
    g_autofree char *demangled = wpl_name_demangle (function);
    g_autofree char *name = wpl_name_shorten (demangled);
    g_autofree char *message =
        g_strdup_printf (module ? _ ("The machine code of %s is in a module too large to keep. Put "
                                     "nvdisasm in PATH while collecting, to keep its SASS.")
                                : _ ("CUPTI did not hand over the machine code of %s, so its "
                                     "samples have no SASS or source lines."),
                         name);

    wpl_writer_add_problem (
        run->writer, &(WplProblem){"counters-no-code", message, WPL_SEVERITY_NOTE, .count = 1});
    return 0;
  }
  if (module->id == 0)
    module->id = wpl_measurement_writer_add_module (run->measurements, bytes, size);
  return module->id;
}

/* 0 if the module has no such function. */
static uint32_t
find_symbol (const Module *module, const char *name)
{
  size_t size;
  const void *bytes = g_bytes_get_data (module->bytes, &size);
  g_autofree char *copy = g_memdup2 (bytes, size); /* libelf may write to it */
  Elf *elf = elf_version (EV_CURRENT) != EV_NONE ? elf_memory (copy, size) : NULL;
  uint32_t found = 0;
  GElf_Shdr header;
  GElf_Sym symbol;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section));) {
    gboolean has_symbols = gelf_getshdr (section, &header) && header.sh_type == SHT_SYMTAB;
    Elf_Data *symbols = has_symbols ? elf_getdata (section, NULL) : NULL;

    for (int i = 1; !found && gelf_getsym (symbols, i, &symbol); i++)
      if (GELF_ST_TYPE (symbol.st_info) == STT_FUNC &&
          g_strcmp0 (elf_strptr (elf, header.sh_link, symbol.st_name), name) == 0)
        found = i;
  }
  elf_end (elf);
  return found;
}

WplSampledFunction *
wpl_code_intern_function (WplClient *client, const WplWireFunction *record)
{
  WplCode *code = client->run->code;
  const char *name = (const char *) (record + 1);
  g_autofree char *key =
      g_strdup_printf ("%" G_GINT64_MODIFIER "x %u %s", record->checksum, record->index, name);
  WplSampledFunction *function = g_hash_table_lookup (code->functions, key);

  if (function)
    return function;
  if (!code->cupti && client->cupti_path)
    code->cupti = wpl_perfworks_open (client->cupti_path);
  function = g_new0 (WplSampledFunction, 1);
  function->row.name = g_utf8_make_valid (name, -1);
  function->module = g_hash_table_lookup (code->modules, &record->checksum);
  g_hash_table_insert (code->functions, g_steal_pointer (&key), function);
  function->row.symbol_index =
      record->index == 0 && function->module ? find_symbol (function->module, name) : record->index;
  function->row.id =
      wpl_measurement_writer_add_function (client->run->measurements, &function->row);
  return function;
}

/* NULL if it is not here, or is not a text of a sensible size. */
static char *
read_source (const char *path)
{
  g_autofree char *bytes = NULL;
  struct stat status;
  gsize size;

  if (stat (path, &status) != 0 || !S_ISREG (status.st_mode) || status.st_size == 0 ||
      status.st_size > MAX_SOURCE_BYTES || !g_file_get_contents (path, &bytes, &size, NULL) ||
      memchr (bytes, '\0', size))
    return NULL;
  return g_utf8_make_valid (bytes, (gssize) size);
}

static WplId
intern_file (WplRun *run, const char *path)
{
  WplId id = GPOINTER_TO_UINT (g_hash_table_lookup (run->code->files, path));

  if (id == 0) {
    g_autofree char *text = read_source (path);

    id = wpl_measurement_writer_add_file (run->measurements, path, text);
    g_hash_table_insert (run->code->files, g_strdup (path), GUINT_TO_POINTER (id));
  }
  return id;
}

WplId
wpl_code_reach (WplRun *run, WplSampledFunction *function, uint64_t pc_offset)
{
  size_t size = 0;
  const void *cubin = function->module ? g_bytes_get_data (function->module->bytes, &size) : NULL;

  while (run->code->cupti && function->lines_until <= pc_offset && function->lines_until < size) {
    WplCodeLine row = {function->row.id, function->lines_until};
    char *path;

    row.line = wpl_perfworks_find_line (run->code->cupti, cubin, size, function->row.name,
                                        row.pc_offset, &path);
    if (row.line > 0) {
      row.file = intern_file (run, path);
      wpl_measurement_writer_add_line (run->measurements, &row);
    }
    free (path);
    /* Without -lineinfo, even the first instruction has no line. */
    function->lines_until += row.line == 0 && row.pc_offset == 0 ? size : INSTRUCTION_BYTES;
  }
  return function->row.id;
}

static void
disassemble (gpointer data, gpointer unused)
{
  WplSampledFunction *function = data;

  if (function->module)
    function->sass = wpl_disassemble (function->module->bytes, &function->row, NULL, NULL);
}

static void
store_code (WplRun *run, WplSampledFunction *function)
{
  WplId id = function->row.id;

  if (!function->sass)
    wpl_measurement_writer_set_module (run->measurements, id,
                                       store_module (run, function->module, function->row.name));
  for (guint i = 0; function->sass && i < function->sass->len; i++) {
    const WplSassLine *line = &g_array_index (function->sass, WplSassLine, i);

    wpl_measurement_writer_add_instruction (run->measurements,
                                            &(WplCodeInstruction){id, line->pc_offset, line->text});
    wpl_code_reach (run, function, line->pc_offset);
  }
}

/* nvdisasm takes half a second to start, so this waits for the end, and runs several at once. */
void
wpl_code_finish (WplRun *run)
{
  g_autoptr (GList) functions = g_hash_table_get_values (run->code->functions);

  if (!functions)
    return;

  GThreadPool *pool = g_thread_pool_new (
      disassemble, NULL, (int) MIN (g_get_num_processors (), MAX_DISASSEMBLERS), FALSE, NULL);
  for (GList *link = functions; link; link = link->next)
    g_thread_pool_push (pool, link->data, NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
  for (GList *link = functions; link; link = link->next)
    store_code (run, link->data);
}
