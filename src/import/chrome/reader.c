#include "import/chrome/reader.h"

#define FIRST_WINDOW_BYTES (256 << 10) /* stays in the processor's cache */

/* Failed attempts may scan the same bytes again and again. This keeps the total linear. */
#define FREE_WASTED_BYTES (4 * (int64_t) WPL_JSON_MAX_EVENT_BYTES)
#define WASTED_BYTES_PER_BYTE 16

typedef enum {
  IN_NOTHING,
  IN_FILE_OBJECT,
  IN_TRACE_EVENTS,
  IN_BARE_ARRAY,
  FINISHED,
} State;

typedef enum {
  PARSED,
  DAMAGED,
  TOO_DEEP,
  TOO_LARGE,
} Outcome;

struct WplJsonReader {
  WplImporter *importer;
  WplFaults *faults;
  WplJsonLayout *layout;
  GError *error;

  char *window;
  size_t capacity;
  int64_t window_offset;
  const char *p;
  const char *end;
  gboolean drained; /* the window holds the end of the file */

  State state;
  gboolean found_events;
  gboolean wants_comma;
  gboolean after_comma;
  int64_t event_offset;
  int64_t wasted_bytes;
};

WplJsonReader *
wpl_json_reader_new (WplImporter *importer, WplFaults *faults)
{
  WplJsonReader *reader = g_new0 (WplJsonReader, 1);

  reader->importer = importer;
  reader->faults = faults;
  reader->layout = wpl_json_layout_new ();
  reader->capacity = FIRST_WINDOW_BYTES;
  reader->window = g_malloc (reader->capacity + WPL_JSON_PADDING);
  reader->p = reader->end = reader->window;
  return reader;
}

void
wpl_json_reader_free (WplJsonReader *reader)
{
  g_clear_error (&reader->error);
  g_free (reader->layout);
  g_free (reader->window);
  g_free (reader);
}

int64_t
wpl_json_reader_get_offset (const WplJsonReader *reader)
{
  return reader->event_offset;
}

gboolean
wpl_json_reader_found_events (const WplJsonReader *reader)
{
  return reader->found_events;
}

static int64_t
offset_of (const WplJsonReader *reader, const char *p)
{
  return reader->window_offset + (p - reader->window);
}

static void
add_fault (WplJsonReader *reader, int fault, const char *p)
{
  wpl_faults_add (reader->faults, fault, offset_of (reader, p));
}

/* Drops what has been read and reads on, in a larger window if nothing can be dropped. Returns
 * FALSE if the window can hold no more. An error ends the file. */
static gboolean
refill (WplJsonReader *reader)
{
  size_t kept = reader->end - reader->p;

  if (kept == WPL_JSON_MAX_EVENT_BYTES)
    return FALSE;
  reader->window_offset = offset_of (reader, reader->p);
  memmove (reader->window, reader->p, kept);
  if (kept == reader->capacity) {
    reader->capacity *= 2;
    reader->window = g_realloc (reader->window, reader->capacity + WPL_JSON_PADDING);
  }

  size_t room = reader->capacity - kept;
  gssize count = wpl_importer_read (reader->importer, reader->window + kept, room, &reader->error);
  size_t size = kept + MAX (count, 0);

  reader->drained = size < reader->capacity;
  reader->p = reader->window;
  reader->end = reader->window + size;
  memset (reader->window + size, 0, WPL_JSON_PADDING);
  return TRUE;
}

static gboolean
is_near_end (const WplJsonReader *reader, const char *p)
{
  return !reader->drained && reader->end - p < WPL_JSON_LOOKAHEAD;
}

/* Moves to the next byte that is not white space. Returns FALSE at the end of the file. */
static gboolean
find_token (WplJsonReader *reader)
{
  for (;;) {
    if (is_near_end (reader, reader->p))
      refill (reader);
    reader->p = wpl_json_skip_space (reader->p);
    if (!is_near_end (reader, reader->p))
      return reader->p < reader->end;
  }
}

static void
accept (WplJsonReader *reader, const WplJsonParser *parser)
{
  for (int repair = 0; parser->repairs >> repair != 0; repair++) {
    if (parser->repairs & (1U << repair))
      add_fault (reader, repair, parser->repaired_at[repair]);
  }
  reader->event_offset = offset_of (reader, reader->p);
  reader->p = parser->stop;
}

/* Parses an event, or without one a member, and moves past it. */
static Outcome
parse (WplJsonReader *reader, WplJsonEvent *event, WplJsonMember *member)
{
  for (gboolean lenient = FALSE;;) {
    WplJsonParser parser = {.end = reader->end, .lenient = lenient, .layout = reader->layout};
    gboolean parsed = event != NULL ? wpl_json_parse_event (&parser, reader->p, event)
                                    : wpl_json_parse_member (&parser, reader->p, member);
    gboolean is_sure = !is_near_end (reader, parser.stop);

    if (parsed && is_sure) {
      accept (reader, &parser);
      return PARSED;
    }
    reader->wasted_bytes += parser.stop - reader->p;
    if (parser.too_deep)
      return TOO_DEEP;
    if (!is_sure && !refill (reader))
      return lenient ? DAMAGED : TOO_LARGE;
    if (is_sure && lenient)
      return DAMAGED;
    lenient |= is_sure;
  }
}

static gboolean
starts_with_key (const char *p, WplKeyFlags flags)
{
  WplKey key;

  return wpl_json_match_key (p, &key) != NULL && (wpl_key_flags[key] & flags);
}

static gboolean
starts_event (const char *p)
{
  return *p == '{' && starts_with_key (wpl_json_skip_space (p + 1), WPL_KEY_OF_EVENT);
}

/* Moves to the next event or known top-level key. At the end of the file, returns FALSE and gives
 * the last byte that is not white space. */
static gboolean
find_foothold (WplJsonReader *reader, gboolean wants_events, char *last)
{
  for (*last = *reader->p++; find_token (reader); *last = *reader->p++) {
    /* After a colon, an object is some event's "args". */
    if (wants_events && *last != ':' && starts_event (reader->p))
      return TRUE;
    if (starts_with_key (reader->p, WPL_KEY_OF_FILE)) {
      reader->state = IN_FILE_OBJECT;
      return TRUE;
    }
  }
  return FALSE;
}

static void
skip_damage (WplJsonReader *reader, Outcome outcome)
{
  int64_t offset = offset_of (reader, reader->p);
  gboolean is_closed = reader->state == IN_NOTHING && *reader->p != '{';
  gboolean is_metadata = reader->state == IN_FILE_OBJECT;
  /* What looks like damaged metadata may be more events, after a stray bracket. */
  gboolean wants_events = !is_metadata || (reader->found_events && outcome == DAMAGED);
  WplFault fault = WPL_FAULT_DAMAGED;
  char last;

  if (reader->wasted_bytes > FREE_WASTED_BYTES + WASTED_BYTES_PER_BYTE * offset) {
    wpl_faults_add (reader->faults, WPL_FAULT_GAVE_UP, offset);
    reader->state = FINISHED;
    return;
  }

  reader->wants_comma = reader->after_comma = FALSE;
  if (!find_foothold (reader, wants_events, &last)) {
    if (!is_closed && last != (reader->state == IN_BARE_ARRAY ? ']' : '}'))
      fault = WPL_FAULT_CUT_SHORT;
    reader->state = FINISHED;
  }
  if (outcome == TOO_LARGE && is_metadata && fault == WPL_FAULT_DAMAGED)
    return; /* such as Chrome's "systemTraceEvents"; none that we read is this large */
  if (outcome != DAMAGED)
    fault = outcome == TOO_DEEP ? WPL_FAULT_TOO_DEEP : WPL_FAULT_TOO_LARGE;
  wpl_faults_add (reader->faults, fault, offset);
}

static void
enter (WplJsonReader *reader, State state, const char *bracket)
{
  if (reader->after_comma && (*bracket == ']' || *bracket == '}'))
    add_fault (reader, WPL_REPAIR_PUNCTUATION, bracket);
  reader->state = state;
  reader->p = bracket + 1;
  reader->wants_comma = reader->after_comma = FALSE;
}

static gboolean
read_item (WplJsonReader *reader, WplJsonEvent *event, WplJsonMember *member)
{
  Outcome outcome = parse (reader, event, member);

  if (outcome != PARSED) {
    skip_damage (reader, outcome);
    return FALSE;
  }
  if (reader->wants_comma && !reader->after_comma)
    wpl_faults_add (reader->faults, (int) WPL_REPAIR_PUNCTUATION, reader->event_offset);
  reader->wants_comma = reader->state != IN_NOTHING;
  reader->after_comma = FALSE;
  return TRUE;
}

/* Tells an event on a line of its own from a file object that starts with a key such as "name". */
static gboolean
is_lone_event (const WplJsonReader *reader, WplJsonEvent *event)
{
  WplJsonParser parser = {.end = reader->end};

  if (!starts_event (reader->p))
    return FALSE;
  if (reader->event_offset > 0)
    return TRUE;
  return wpl_json_parse_event (&parser, reader->p, event) &&
         wpl_json_has (&event->fields, WPL_KEY_PH);
}

/* Each of the next three takes one token, and returns TRUE if it read an event or a member. */

static gboolean
step_in_nothing (WplJsonReader *reader, WplJsonEvent *event)
{
  if (is_lone_event (reader, event))
    return read_item (reader, event, NULL);
  if (*reader->p == '{' || *reader->p == '[')
    enter (reader, *reader->p == '{' ? IN_FILE_OBJECT : IN_BARE_ARRAY, reader->p);
  else if (*reader->p == '}' || *reader->p == ']' || *reader->p == '\0')
    reader->p++;
  else if (starts_with_key (reader->p, WPL_KEY_OF_FILE))
    reader->state = IN_FILE_OBJECT;
  else
    skip_damage (reader, DAMAGED);
  return FALSE;
}

static gboolean
step_in_file_object (WplJsonReader *reader, WplJsonMember *member)
{
  WplKey key;
  const char *value = wpl_json_match_key (reader->p, &key);

  if (value != NULL && key == WPL_KEY_TRACE_EVENTS && *value == '[') {
    reader->found_events = TRUE;
    enter (reader, IN_TRACE_EVENTS, value);
  } else if (value != NULL && key == WPL_KEY_ROCPROFILER_SDK) {
    /* Another format, and all of it is in this member. */
    *member = (WplJsonMember){.name.text = "", .value.text = "", .key = key};
    reader->state = FINISHED;
    return TRUE;
  } else if (*reader->p == '}') {
    enter (reader, IN_NOTHING, reader->p);
  } else if (reader->found_events && starts_event (reader->p)) {
    reader->state = IN_TRACE_EVENTS; /* a stray bracket closed the array */
  } else {
    return read_item (reader, NULL, member);
  }
  return FALSE;
}

static gboolean
step_in_events (WplJsonReader *reader, WplJsonEvent *event)
{
  if (*reader->p == '{')
    return read_item (reader, event, NULL);
  if (*reader->p == ']') {
    enter (reader, reader->state == IN_BARE_ARRAY ? IN_NOTHING : IN_FILE_OBJECT, reader->p);
  } else if (*reader->p == '}') {
    add_fault (reader, WPL_REPAIR_PUNCTUATION, reader->p++);
  } else if (starts_with_key (reader->p, WPL_KEY_OF_FILE)) {
    add_fault (reader, WPL_REPAIR_PUNCTUATION, reader->p);
    reader->state = IN_FILE_OBJECT;
  } else if (g_str_has_prefix (reader->p, "null")) {
    reader->p += strlen ("null");
    reader->after_comma = FALSE;
  } else {
    skip_damage (reader, DAMAGED);
  }
  return FALSE;
}

static void
reach_end (WplJsonReader *reader)
{
  /* The format lets a bare array stay open, so that a writer need not finish. */
  if (reader->state == IN_TRACE_EVENTS)
    add_fault (reader, WPL_FAULT_CUT_SHORT, reader->end);
  else if (reader->state != IN_NOTHING)
    add_fault (reader,
               reader->found_events || reader->state == IN_BARE_ARRAY ? WPL_FAULT_UNCLOSED
                                                                      : WPL_FAULT_CUT_SHORT,
               reader->end);
  reader->state = FINISHED;
}

WplJsonRead
wpl_json_reader_next (WplJsonReader *reader, WplJsonEvent *event, WplJsonMember *member,
                      GError **error)
{
  while (reader->state != FINISHED && reader->error == NULL) {
    if (!find_token (reader)) {
      reach_end (reader);
    } else if (*reader->p == ',') {
      reader->after_comma = TRUE;
      reader->p++;
    } else if (reader->state == IN_FILE_OBJECT) {
      if (step_in_file_object (reader, member))
        return WPL_JSON_READ_MEMBER;
    } else if (reader->state == IN_NOTHING ? step_in_nothing (reader, event)
                                           : step_in_events (reader, event)) {
      return WPL_JSON_READ_EVENT;
    }
  }
  if (reader->error == NULL)
    return WPL_JSON_READ_END;
  g_propagate_error (error, g_steal_pointer (&reader->error));
  return WPL_JSON_READ_ERROR;
}
