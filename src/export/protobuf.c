#include "export/protobuf.h"

#define MAX_VARINT_BYTES 10

enum {
  WIRE_VARINT = 0,
  WIRE_FIXED64 = 1,
  WIRE_LENGTH = 2,
};

static gssize
encode_varint (char *bytes, uint64_t value)
{
  gssize length = 0;

  for (; value >= 0x80; value >>= 7)
    bytes[length++] = (char) (value | 0x80);
  bytes[length++] = (char) value;
  return length;
}

static void
append_raw_varint (GString *out, uint64_t value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (out, (char) (value | 0x80));
  g_string_append_c (out, (char) value);
}

void
wpl_protobuf_append_varint (GString *out, guint field, uint64_t value)
{
  append_raw_varint (out, field << 3 | WIRE_VARINT);
  append_raw_varint (out, value);
}

void
wpl_protobuf_append_fixed64 (GString *out, guint field, uint64_t value)
{
  uint64_t bytes = GUINT64_TO_LE (value);

  append_raw_varint (out, field << 3 | WIRE_FIXED64);
  g_string_append_len (out, (const char *) &bytes, sizeof bytes);
}

void
wpl_protobuf_append_double (GString *out, guint field, double value)
{
  uint64_t bits;

  memcpy (&bits, &value, sizeof bits);
  wpl_protobuf_append_fixed64 (out, field, bits);
}

void
wpl_protobuf_append_string (GString *out, guint field, const char *text)
{
  append_raw_varint (out, field << 3 | WIRE_LENGTH);
  append_raw_varint (out, strlen (text));
  g_string_append (out, text);
}

/* Leaves one byte for the length, which is enough for most messages. */
gsize
wpl_protobuf_begin_message (GString *out, guint field)
{
  append_raw_varint (out, field << 3 | WIRE_LENGTH);
  g_string_append_c (out, 0);
  return out->len;
}

void
wpl_protobuf_end_message (GString *out, gsize start)
{
  char length[MAX_VARINT_BYTES];
  gssize n_bytes = encode_varint (length, out->len - start);

  out->str[start - 1] = length[0];
  if (n_bytes > 1)
    g_string_insert_len (out, (gssize) start, length + 1, n_bytes - 1);
}
