#include "store/coverage.h"

#include <string.h>

#define PAGE_INTERVALS 512

typedef struct {
  uint32_t length;
  uint32_t capacity;
  WplInterval intervals[];
} Page;

typedef struct {
  uint32_t page;
  uint32_t index;
} Position;

static Page *
page_resize (Page *page, uint32_t length, uint32_t capacity)
{
  page = g_realloc (page, sizeof (Page) + capacity * sizeof (WplInterval));
  page->length = length;
  page->capacity = capacity;
  return page;
}

static inline Page *
get_page (const WplCoverage *coverage, uint32_t index)
{
  return g_ptr_array_index (coverage->pages, index);
}

void
wpl_coverage_init (WplCoverage *coverage, uint32_t memory)
{
  *coverage = (WplCoverage){
      .pages = g_ptr_array_new_with_free_func (g_free),
      .last = {INT64_MIN, INT64_MIN},
      .horizon_ns = INT64_MIN,
      .max_pages = MAX (memory / PAGE_INTERVALS, 2),
  };
  g_ptr_array_add (coverage->pages, page_resize (NULL, 0, 2));
}

void
wpl_coverage_clear (WplCoverage *coverage)
{
  g_clear_pointer (&coverage->pages, g_ptr_array_unref);
}

static Position
get_end (const WplCoverage *coverage)
{
  uint32_t page = coverage->pages->len - 1;

  return (Position){page, get_page (coverage, page)->length};
}

/* The first interval that ends after `time_ns`; there must be one. */
static Position
find (const WplCoverage *coverage, int64_t time_ns)
{
  uint32_t low = 0;
  uint32_t high = coverage->pages->len - 1;

  while (low < high) {
    uint32_t middle = (low + high) / 2;
    const Page *page = get_page (coverage, middle);

    if (page->intervals[page->length - 1].end_ns <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }

  Position position = {low, 0};
  const Page *page = get_page (coverage, low);

  for (high = page->length - 1; position.index < high;) {
    uint32_t middle = (position.index + high) / 2;

    if (page->intervals[middle].end_ns <= time_ns)
      position.index = middle + 1;
    else
      high = middle;
  }
  return position;
}

/* Returns where `position` is afterwards. Appending starts an empty page, so pages fill up. */
static Position
split_page (WplCoverage *coverage, Position position)
{
  Page *page = get_page (coverage, position.page);
  uint32_t n_kept = position.index == page->length ? page->length : page->length / 2;
  Page *next = page_resize (NULL, page->length - n_kept, PAGE_INTERVALS);

  memcpy (next->intervals, page->intervals + n_kept, next->length * sizeof (WplInterval));
  page->length = n_kept;
  g_ptr_array_insert (coverage->pages, (int) position.page + 1, next);
  return position.index < n_kept ? position
                                 : (Position){position.page + 1, position.index - n_kept};
}

static void
insert (WplCoverage *coverage, Position position, WplInterval interval)
{
  Page *page = get_page (coverage, position.page);

  if (G_UNLIKELY (page->length == PAGE_INTERVALS)) {
    position = split_page (coverage, position);
    page = get_page (coverage, position.page);
  } else if (G_UNLIKELY (page->length == page->capacity)) {
    page = page_resize (page, page->length, 2 * page->capacity);
    coverage->pages->pdata[position.page] = page;
  }

  WplInterval *slot = page->intervals + position.index;

  if (position.index < page->length)
    memmove (slot + 1, slot, (page->length - position.index) * sizeof *slot);
  *slot = interval;
  page->length++;
  /* The next cache line, as in chunk.c. */
  __builtin_prefetch (page->intervals + MIN (page->length + 4, page->capacity), 1);
}

static void
forget_oldest (WplCoverage *coverage)
{
  while (G_UNLIKELY (coverage->pages->len > coverage->max_pages)) {
    const Page *oldest = get_page (coverage, 0);

    coverage->horizon_ns = oldest->intervals[oldest->length - 1].end_ns;
    g_ptr_array_remove_index (coverage->pages, 0);
  }
}

static void
append (WplCoverage *coverage, WplInterval interval)
{
  insert (coverage, get_end (coverage), interval);
  coverage->last = interval;
  forget_oldest (coverage);
}

gboolean
wpl_coverage_try_add (WplCoverage *coverage, WplInterval interval)
{
  if (G_LIKELY (interval.start_ns >= coverage->last.end_ns)) {
    append (coverage, interval);
    return TRUE;
  }
  if (interval.end_ns > coverage->last.start_ns || interval.start_ns < coverage->horizon_ns)
    return FALSE;

  Position position = find (coverage, interval.start_ns);

  if (get_page (coverage, position.page)->intervals[position.index].start_ns < interval.end_ns)
    return FALSE;
  insert (coverage, position, interval);
  forget_oldest (coverage);
  return TRUE;
}

gboolean
wpl_coverage_fill_gap (WplCoverage *coverage, WplInterval *rest, WplInterval *piece)
{
  while (rest->start_ns < rest->end_ns) {
    if (rest->start_ns >= coverage->last.start_ns) {
      *piece = (WplInterval){MAX (rest->start_ns, coverage->last.end_ns), rest->end_ns};
      rest->start_ns = rest->end_ns;
      if (piece->start_ns >= piece->end_ns)
        return FALSE;
      if (piece->start_ns > coverage->last.end_ns) {
        append (coverage, *piece);
      } else {
        Position end = get_end (coverage);

        coverage->last.end_ns = piece->end_ns;
        get_page (coverage, end.page)->intervals[end.index - 1] = coverage->last;
      }
      return TRUE;
    }

    Position position = find (coverage, rest->start_ns);
    WplInterval next = get_page (coverage, position.page)->intervals[position.index];

    *piece = (WplInterval){rest->start_ns, MIN (rest->end_ns, next.start_ns)};
    rest->start_ns = next.end_ns;
    if (piece->start_ns < piece->end_ns) {
      /* Nothing is forgotten here: the horizon must not pass what is left of `*rest`. */
      insert (coverage, position, *piece);
      return TRUE;
    }
  }
  return FALSE;
}
