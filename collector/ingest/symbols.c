#include "collector/ingest/symbols.h"

#include <elfutils/libdwfl.h>

typedef struct {
  uint64_t start;
  uint64_t size;
  const char *name;
} Function;

struct WplSymbols {
  Dwfl *session;
  Dwfl_Module *module;
  /* Sorted. libdw searches its table from the top for each address, which takes milliseconds in a
   * library of PyTorch's size. */
  GArray *functions;
};

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  uint64_t a_start = ((const Function *) a)->start;
  uint64_t b_start = ((const Function *) b)->start;

  return (a_start > b_start) - (a_start < b_start);
}

static void
list_functions (WplSymbols *symbols)
{
  int n_symbols = dwfl_module_getsymtab (symbols->module);

  for (int i = 1; i < n_symbols; i++) {
    GElf_Sym symbol;
    GElf_Addr start;
    const char *name =
        dwfl_module_getsym_info (symbols->module, i, &symbol, &start, NULL, NULL, NULL);

    if (name && GELF_ST_TYPE (symbol.st_info) == STT_FUNC && symbol.st_size > 0)
      g_array_append_val (symbols->functions, ((Function){start, symbol.st_size, name}));
  }
  g_array_sort (symbols->functions, compare_starts);
}

WplSymbols *
wpl_symbols_new (const char *path)
{
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
  WplSymbols *symbols = g_new0 (WplSymbols, 1);

  symbols->functions = g_array_new (FALSE, FALSE, sizeof (Function));
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    symbols->session = dwfl_begin (&callbacks);
  if (symbols->session) {
    symbols->module = dwfl_report_elf (symbols->session, path, path, -1, 0, true);
    dwfl_report_end (symbols->session, NULL, NULL);
  }
  if (symbols->module)
    list_functions (symbols);
  return symbols;
}

void
wpl_symbols_free (WplSymbols *symbols)
{
  g_clear_pointer (&symbols->session, dwfl_end);
  g_array_unref (symbols->functions);
  g_free (symbols);
}

static const char *
find_function (const GArray *functions, uint64_t address)
{
  guint low = 0;

  for (guint high = functions->len; low < high;) {
    guint middle = low + (high - low) / 2;

    if (g_array_index (functions, Function, middle).start <= address)
      low = middle + 1;
    else
      high = middle;
  }

  const Function *function = low > 0 ? &g_array_index (functions, Function, low - 1) : NULL;
  return function && address - function->start < function->size ? function->name : NULL;
}

WplLocation
wpl_symbols_locate (WplSymbols *symbols, uint64_t address)
{
  WplLocation location = {find_function (symbols->functions, address)};
  Dwfl_Line *line = symbols->module ? dwfl_module_getsrc (symbols->module, address) : NULL;

  if (line)
    location.file = dwfl_lineinfo (line, NULL, &location.line, NULL, NULL, NULL);
  return location;
}
