#include "import/chrome/keys.h"

#include <string.h>

#define N_SLOTS 512

#define KEY_FLAGS(id, text, flags) [WPL_KEY_##id] = (flags),
#define KEY_TEXT(id, text, flags) [WPL_KEY_##id] = {(text), sizeof (text) - 1},

const guint8 wpl_key_flags[WPL_N_KEYS] = {WPL_KEYS (KEY_FLAGS)};

static const struct {
  const char *text;
  size_t size;
} keys[WPL_N_KEYS] = {WPL_KEYS (KEY_TEXT)};

static size_t
get_first_slot (const char *text, size_t size)
{
  const guint8 *bytes = (const guint8 *) text;

  return (bytes[0] * 61U + bytes[size / 2] * 7U + bytes[size - 1] * 29U + size * 131U) % N_SLOTS;
}

static const guint8 *
get_slots (void)
{
  static guint8 slots[N_SLOTS];
  static gsize ready;

  if (g_once_init_enter (&ready)) {
    for (int key = 1; key < WPL_N_KEYS; key++) {
      size_t slot = get_first_slot (keys[key].text, keys[key].size);

      while (slots[slot] != 0)
        slot = (slot + 1) % N_SLOTS;
      slots[slot] = key;
    }
    g_once_init_leave (&ready, 1);
  }
  return slots;
}

WplKey
wpl_key_find (const char *text, size_t size)
{
  const guint8 *slots = get_slots ();

  if (size == 0)
    return WPL_KEY_OTHER;
  for (size_t slot = get_first_slot (text, size); slots[slot] != 0; slot = (slot + 1) % N_SLOTS) {
    if (keys[slots[slot]].size == size && memcmp (keys[slots[slot]].text, text, size) == 0)
      return slots[slot];
  }
  return WPL_KEY_OTHER;
}
