#include "session/elf-file.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#define NATIVE_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define NATIVE_MACHINE EM_AARCH64
#elif defined(__powerpc64__)
#define NATIVE_MACHINE EM_PPC64
#else
#define NATIVE_MACHINE EM_NONE
#endif

#define MAX_SEGMENTS 1024
#define MAX_DYNAMIC_ENTRIES 4096

typedef struct {
  int fd;
  gboolean is_32_bit;
  gboolean big_endian;
  gboolean failed;
} Reader;

static uint64_t
read_number (Reader *reader, uint64_t offset, size_t size)
{
  guint8 bytes[8] = {0};
  uint64_t number = 0;

  if (offset > INT64_MAX || pread (reader->fd, bytes, size, (off_t) offset) != (ssize_t) size)
    reader->failed = TRUE;
  for (size_t i = 0; i < size; i++)
    number = number << 8 | bytes[reader->big_endian ? i : size - 1 - i];
  return number;
}

#define READ_AS(reader, base, type, member) \
  read_number (reader, (base) + offsetof (type, member), G_SIZEOF_MEMBER (type, member))

/* A member of the Elf32_ or Elf64_ structure at `base`. */
#define READ(reader, base, type, member)                              \
  ((reader)->is_32_bit ? READ_AS (reader, base, Elf32_##type, member) \
                       : READ_AS (reader, base, Elf64_##type, member))

static const char *
name_processor (uint64_t machine)
{
  switch (machine) {
  case EM_386:
    return "x86";
  case EM_X86_64:
    return "x86-64";
  case EM_ARM:
    return "ARM";
  case EM_AARCH64:
    return "AArch64";
  case EM_PPC64:
    return "POWER";
  case EM_RISCV:
    return "RISC-V";
  case EM_CUDA:
    return "CUDA GPU";
  default:
    return NULL;
  }
}

static gboolean
has_audit (Reader *reader, uint64_t entry)
{
  for (int i = 0; i < MAX_DYNAMIC_ENTRIES; i++) {
    uint64_t tag = READ (reader, entry, Dyn, d_tag);

    if (tag == DT_NULL)
      return FALSE;
    if (tag == DT_AUDIT || tag == DT_DEPAUDIT)
      break;
    entry += reader->is_32_bit ? sizeof (Elf32_Dyn) : sizeof (Elf64_Dyn);
  }
  return TRUE;
}

static void
read_segment (Reader *reader, uint64_t header, WplElf *elf)
{
  uint64_t type = READ (reader, header, Phdr, p_type);
  uint64_t offset = READ (reader, header, Phdr, p_offset);

  if (type == PT_INTERP && !*elf->loader)
    reader->failed |= pread (reader->fd, elf->loader, sizeof elf->loader - 1, (off_t) offset) <= 0;
  else if (type == PT_DYNAMIC)
    elf->has_audit |= has_audit (reader, offset);
}

gboolean
wpl_elf_read (int fd, WplElf *elf)
{
  guint8 ident[EI_NIDENT];
  Reader reader = {.fd = fd};
  uint64_t type, machine, table, entry_size, n_segments;

  *elf = (WplElf){0};
  if (pread (fd, ident, sizeof ident, 0) != sizeof ident || memcmp (ident, ELFMAG, SELFMAG) != 0)
    return FALSE;
  reader.is_32_bit = ident[EI_CLASS] == ELFCLASS32;
  reader.big_endian = ident[EI_DATA] == ELFDATA2MSB;

  type = READ (&reader, 0, Ehdr, e_type);
  machine = READ (&reader, 0, Ehdr, e_machine);
  table = READ (&reader, 0, Ehdr, e_phoff);
  entry_size = READ (&reader, 0, Ehdr, e_phentsize);
  n_segments = READ (&reader, 0, Ehdr, e_phnum);

  elf->is_program = type == ET_EXEC || type == ET_DYN;
  elf->is_32_bit = reader.is_32_bit;
  elf->is_native = machine == NATIVE_MACHINE && !reader.is_32_bit;
  elf->processor = name_processor (machine);
  for (uint64_t i = 0; i < MIN (n_segments, MAX_SEGMENTS) && !reader.failed; i++)
    read_segment (&reader, table + i * entry_size, elf);
  return !reader.failed;
}
