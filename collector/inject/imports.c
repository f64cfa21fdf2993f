#include "collector/inject/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define RELOCATION_OF_CALL R_X86_64_JUMP_SLOT
#define RELOCATION_OF_ADDRESS R_X86_64_GLOB_DAT
#elif defined(__aarch64__)
#define RELOCATION_OF_CALL R_AARCH64_JUMP_SLOT
#define RELOCATION_OF_ADDRESS R_AARCH64_GLOB_DAT
#else
#error "CUDA runs on x86-64 and AArch64 only"
#endif

typedef struct Object {
  struct Object *next;
  uintptr_t bias;
  uintptr_t read_only_start; /* what the loader protects after relocation */
  uintptr_t read_only_end;
  char name[];
} Object;

typedef struct {
  const Elf64_Sym *symbols;
  const char *strings;
  const WplImport *imports;
  size_t n_imports;
} Lookup;

static void *
to_pointer (uintptr_t address)
{
  return (void *) address; /* NOLINT(performance-no-int-to-ptr) */
}

static uintptr_t
page_of (uintptr_t address)
{
  return address & ~((uintptr_t) getpagesize () - 1);
}

static int
list_object (struct dl_phdr_info *info, size_t size, void *data)
{
  Object **list = (Object **) data;
  size_t name_size = strlen (info->dlpi_name) + 1;
  Object *object = calloc (1, sizeof *object + name_size);

  if (!object)
    return 1;
  object->bias = info->dlpi_addr;
  memcpy (object->name, info->dlpi_name, name_size);
  for (int i = 0; i < info->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &info->dlpi_phdr[i];

    if (segment->p_type == PT_GNU_RELRO) {
      object->read_only_start = page_of (object->bias + segment->p_vaddr);
      object->read_only_end = page_of (object->bias + segment->p_vaddr + segment->p_memsz);
    }
  }
  object->next = *list;
  *list = object;
  return 0;
}

static void
write_entry (const Object *object, uintptr_t address, WplFunction function)
{
  bool read_only = address >= object->read_only_start && address < object->read_only_end;
  void *page = to_pointer (page_of (address));

  if (read_only && mprotect (page, getpagesize (), PROT_READ | PROT_WRITE) != 0)
    return;
  __atomic_store_n ((WplFunction *) to_pointer (address), function, __ATOMIC_RELEASE);
  if (read_only)
    mprotect (page, getpagesize (), PROT_READ);
}

static void
redirect_relocations (const Object *object, const Lookup *lookup, const Elf64_Rela *relocations,
                      size_t first, size_t size)
{
  for (size_t i = first; relocations && i < size / sizeof *relocations; i++) {
    uint32_t type = ELF64_R_TYPE (relocations[i].r_info);

    if (type != RELOCATION_OF_CALL && type != RELOCATION_OF_ADDRESS)
      continue;
    const Elf64_Sym *symbol = &lookup->symbols[ELF64_R_SYM (relocations[i].r_info)];
    /* If an executable takes the function's address, its own entry is the one that we call. */
    if (symbol->st_shndx != SHN_UNDEF || symbol->st_value != 0)
      continue;
    for (size_t j = 0; j < lookup->n_imports; j++)
      if (strcmp (lookup->strings + symbol->st_name, lookup->imports[j].name) == 0)
        write_entry (object, object->bias + relocations[i].r_offset,
                     lookup->imports[j].replacement);
  }
}

static uintptr_t
get_value (const struct link_map *map, Elf64_Sxword tag)
{
  for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

/* The loader adds the bias to these only where the dynamic section is writable. */
static void *
get_address (const struct link_map *map, Elf64_Sxword tag)
{
  uintptr_t value = get_value (map, tag);
  return to_pointer (value != 0 && value < map->l_addr ? value + map->l_addr : value);
}

static void
redirect_object (const Object *object, const struct link_map *map, const WplImport *imports,
                 size_t n_imports)
{
  const Lookup lookup = {get_address (map, DT_SYMTAB), get_address (map, DT_STRTAB), imports,
                         n_imports};

  if (!lookup.symbols || !lookup.strings)
    return;
  redirect_relocations (object, &lookup, get_address (map, DT_JMPREL), 0,
                        get_value (map, DT_PLTRELSZ));
  redirect_relocations (object, &lookup, get_address (map, DT_RELA), get_value (map, DT_RELACOUNT),
                        get_value (map, DT_RELASZ));
}

void
wpl_imports_redirect (const WplImport *imports, size_t n_imports)
{
  Object *objects = NULL;
  Dl_info self;

  if (!dladdr (imports, &self))
    return;
  dl_iterate_phdr (list_object, (void *) &objects);
  while (objects) {
    Object *object = objects;
    /* Opening it waits for a thread that is still relocating it, and keeps it loaded meanwhile. */
    void *handle = dlopen (*object->name ? object->name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *map;

    if (handle && dlinfo (handle, RTLD_DI_LINKMAP, (void *) &map) == 0 &&
        map->l_addr == object->bias && to_pointer (map->l_addr) != self.dli_fbase)
      redirect_object (object, map, imports, n_imports);
    if (handle)
      dlclose (handle);
    objects = object->next;
    free (object);
  }
}
