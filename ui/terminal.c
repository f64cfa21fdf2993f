#include "ui/terminal.h"

#include <string.h>

#define ESCAPE 0x1b
#define TAB_COLUMNS 8
#define SCREEN_LINES 50 /* how far up the cursor can go */
#define MAX_PARAMETERS 16
#define REPLACEMENT_CHARACTER 0xfffd

typedef enum {
  IN_TEXT,
  IN_ESCAPE,
  IN_CONTROL_SEQUENCE, /* ESC [ */
  IN_STRING,           /* a title or a link: ESC ] and the like */
} ParserState;

struct WplTerminal {
  GArray **lines; /* a ring, indexed by line number */
  guint max_lines;
  guint max_cells;
  guint n_cells;
  int64_t first_line;
  int64_t end_line;
  int64_t first_changed;

  int64_t line;
  guint column;
  guint style;

  ParserState state;
  guint parameters[MAX_PARAMETERS];
  guint n_parameters;
  gboolean is_private; /* such as ESC [ ? 25 l */
  char partial[4];     /* the start of a UTF-8 character */
  guint n_partial;
};

static GArray **
get_slot (const WplTerminal *self, int64_t number)
{
  return &self->lines[number % self->max_lines];
}

static void
drop_first_line (WplTerminal *self)
{
  GArray **slot = get_slot (self, self->first_line++);

  self->n_cells -= (*slot)->len;
  g_clear_pointer (slot, g_array_unref);
  self->line = MAX (self->line, self->first_line);
}

static void
move_down (WplTerminal *self)
{
  if (++self->line < self->end_line)
    return;
  while (self->end_line - self->first_line >= self->max_lines || self->n_cells > self->max_cells)
    drop_first_line (self);
  *get_slot (self, self->end_line++) = g_array_new (FALSE, FALSE, sizeof (WplTerminalCell));
}

/* Returns the cursor's line, cut or padded with spaces to `length`. */
static GArray *
edit_line (WplTerminal *self, guint length)
{
  GArray *line = *get_slot (self, self->line);
  guint old_length = line->len;

  g_array_set_size (line, length);
  for (guint column = old_length; column < length; column++)
    g_array_index (line, WplTerminalCell, column) = (WplTerminalCell){' ', 0};
  self->n_cells += length - old_length;
  self->first_changed = MIN (self->first_changed, self->line);
  return line;
}

static guint
get_line_length (const WplTerminal *self)
{
  return (*get_slot (self, self->line))->len;
}

static void
put_character (WplTerminal *self, gunichar character)
{
  GUnicodeType type = character < 0x7f ? G_UNICODE_OTHER_LETTER : g_unichar_type (character);

  /* A text view would take some of these for line breaks. */
  if (type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
      type == G_UNICODE_PARAGRAPH_SEPARATOR)
    return;
  if (self->column >= WPL_TERMINAL_MAX_COLUMNS) {
    move_down (self);
    self->column = 0;
  }

  GArray *line = edit_line (self, MAX (get_line_length (self), self->column + 1));
  g_array_index (line, WplTerminalCell, self->column++) = (WplTerminalCell){character, self->style};
}

static void
erase_in_line (WplTerminal *self, guint mode)
{
  guint length = get_line_length (self);

  if (mode == 1) {
    GArray *line = edit_line (self, length);
    for (guint column = 0; column < MIN (length, self->column + 1); column++)
      g_array_index (line, WplTerminalCell, column) = (WplTerminalCell){' ', 0};
  } else {
    edit_line (self, mode == 0 ? MIN (length, self->column) : 0);
  }
}

static void
select_style (WplTerminal *self)
{
  for (guint i = 0; i < self->n_parameters; i++) {
    guint code = self->parameters[i];

    if (code == 0)
      self->style = 0;
    else if (code == 1)
      self->style |= WPL_TERMINAL_BOLD;
    else if (code == 22)
      self->style &= ~WPL_TERMINAL_BOLD;
    else if (code / 10 == 3 || code / 10 == 9) /* black and white would vanish in one style */
      self->style = (self->style & WPL_TERMINAL_BOLD) | (code % 10 < 7 ? code % 10 : 0);

    /* Indexed and direct colours carry numbers that are not codes. */
    if ((code == 38 || code == 48) && i + 1 < self->n_parameters)
      i += self->parameters[i + 1] == 5 ? 2 : 4;
  }
}

static void
run_control_sequence (WplTerminal *self, guchar command)
{
  guint count = MAX (1, self->parameters[0]);
  int64_t top = MAX (self->first_line, self->end_line - SCREEN_LINES);

  if (command == 'm')
    select_style (self);
  else if (command == 'K')
    erase_in_line (self, self->parameters[0]);
  else if (command == 'A' || command == 'F')
    self->line = MAX (top, self->line - count);
  else if (command == 'B' || command == 'E')
    self->line = MIN (self->end_line - 1, self->line + count);
  else if (command == 'C')
    self->column = MIN (WPL_TERMINAL_MAX_COLUMNS - 1, self->column + count);
  else if (command == 'D')
    self->column -= MIN (self->column, count);
  else if (command == 'G')
    self->column = MIN (WPL_TERMINAL_MAX_COLUMNS, count) - 1;

  if (command == 'E' || command == 'F')
    self->column = 0;
}

static void
read_control_sequence (WplTerminal *self, guchar byte)
{
  guint *parameter = &self->parameters[self->n_parameters - 1];

  if (g_ascii_isdigit (byte)) {
    *parameter = MIN (*parameter * 10 + (byte - '0'), G_MAXUINT16);
  } else if (byte == ';' && self->n_parameters < MAX_PARAMETERS) {
    self->parameters[self->n_parameters++] = 0;
  } else if (byte < '@') {
    self->is_private = TRUE;
  } else {
    self->state = IN_TEXT;
    if (!self->is_private)
      run_control_sequence (self, byte);
  }
}

static void
read_escape (WplTerminal *self, guchar byte)
{
  if (byte == '[') {
    self->state = IN_CONTROL_SEQUENCE;
    self->parameters[0] = 0;
    self->n_parameters = 1;
    self->is_private = FALSE;
  } else if (strchr ("]PX^_", byte) != NULL) {
    self->state = IN_STRING;
  } else if (byte >= '0') {
    self->state = IN_TEXT;
  }
}

static void
read_control (WplTerminal *self, guchar byte)
{
  /* Any of these ends a sequence, so that an unfinished one cannot swallow more than a line. */
  self->state = byte == ESCAPE ? IN_ESCAPE : IN_TEXT;
  if (byte == '\n')
    move_down (self);
  if (byte == '\n' || byte == '\r')
    self->column = 0;
  else if (byte == '\b' && self->column > 0)
    self->column--;
  else if (byte == '\t' && self->column < WPL_TERMINAL_MAX_COLUMNS)
    self->column += TAB_COLUMNS - self->column % TAB_COLUMNS;
}

static void
read_utf8 (WplTerminal *self, guchar byte)
{
  self->partial[self->n_partial++] = (char) byte;

  gunichar character = g_utf8_get_char_validated (self->partial, self->n_partial);
  if (character == (gunichar) -2 && self->n_partial < sizeof self->partial)
    return;
  self->n_partial = 0;
  put_character (self, g_unichar_validate (character) ? character : REPLACEMENT_CHARACTER);
}

static void
read_byte (WplTerminal *self, guchar byte)
{
  if (self->n_partial > 0 && (byte & 0xc0) != 0x80) {
    self->n_partial = 0;
    put_character (self, REPLACEMENT_CHARACTER);
  }

  if (byte < ' ')
    read_control (self, byte);
  else if (self->state == IN_TEXT && byte < 0x80)
    put_character (self, byte);
  else if (self->state == IN_TEXT)
    read_utf8 (self, byte);
  else if (self->state == IN_ESCAPE)
    read_escape (self, byte);
  else if (self->state == IN_CONTROL_SEQUENCE)
    read_control_sequence (self, byte);
}

void
wpl_terminal_feed (WplTerminal *self, const void *bytes, size_t size)
{
  for (size_t i = 0; i < size; i++)
    read_byte (self, ((const guchar *) bytes)[i]);
}

void
wpl_terminal_add_notice (WplTerminal *self, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *lines = g_strconcat (valid, "\n", NULL);
  guint style = self->style;

  self->line = self->end_line - 1;
  self->column = 0;
  if (get_line_length (self) > 0)
    move_down (self);

  self->style = WPL_TERMINAL_NOTICE;
  for (const char *at = lines; *at != '\0'; at = g_utf8_next_char (at)) {
    if (*at == '\n') {
      move_down (self);
      self->column = 0;
    } else if ((guchar) *at >= ' ') {
      put_character (self, g_utf8_get_char (at));
    }
  }
  self->style = style;
}

WplTerminal *
wpl_terminal_new (guint max_lines, guint max_cells)
{
  g_return_val_if_fail (max_lines > 0, NULL);

  WplTerminal *self = g_new0 (WplTerminal, 1);
  self->lines = g_new0 (GArray *, max_lines);
  self->max_lines = max_lines;
  self->max_cells = max_cells;
  self->line = -1;
  move_down (self);
  return self;
}

void
wpl_terminal_free (WplTerminal *self)
{
  while (self->first_line < self->end_line)
    drop_first_line (self);
  g_free (self->lines);
  g_free (self);
}

int64_t
wpl_terminal_get_first_line (const WplTerminal *self)
{
  return self->first_line;
}

int64_t
wpl_terminal_get_end_line (const WplTerminal *self)
{
  return self->end_line;
}

const GArray *
wpl_terminal_get_line (const WplTerminal *self, int64_t number)
{
  g_return_val_if_fail (number >= self->first_line && number < self->end_line, NULL);

  return *get_slot (self, number);
}

int64_t
wpl_terminal_take_first_changed (WplTerminal *self)
{
  int64_t first = MAX (self->first_changed, self->first_line);

  self->first_changed = self->end_line - 1;
  return first;
}
