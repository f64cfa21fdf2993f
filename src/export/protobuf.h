/* The little of the Protocol Buffers wire format that writing needs. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Also for int32, int64, bool and enum fields. */
void wpl_protobuf_append_varint (GString *out, guint field, uint64_t value);
void wpl_protobuf_append_fixed64 (GString *out, guint field, uint64_t value);
void wpl_protobuf_append_double (GString *out, guint field, double value);
void wpl_protobuf_append_string (GString *out, guint field, const char *text);

/* A nested message: append its fields between the two, and pass the second what the first gave. */
gsize wpl_protobuf_begin_message (GString *out, guint field);
void wpl_protobuf_end_message (GString *out, gsize start);
