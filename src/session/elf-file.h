/* What an ELF file's headers say about starting it. Any class and byte order; nothing is loaded. */
#pragma once

#include <glib.h>

typedef struct {
  gboolean is_program; /* not an object file or a core dump */
  gboolean is_32_bit;
  gboolean is_native;    /* of our own processor and class */
  gboolean has_audit;    /* names a library that its loader would run even when only listing */
  const char *processor; /* NULL if unknown */
  char loader[256];      /* empty for a static program */
} WplElf;

/* FALSE if the file is not ELF or its headers are cut short. */
gboolean wpl_elf_read (int fd, WplElf *elf);
