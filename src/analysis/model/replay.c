/* The replay keeps, for each operation, how much later than recorded it ends; for a call that has
 * not returned yet, how much later it starts.
 */
#include "analysis/model/replay.h"

#include <math.h>

#include "analysis/model/causes.h"

/* Keeps sums of shifts from overflowing, whatever factor the user asks for. */
#define MAX_SHIFT_NS (WPL_TIME_LIMIT_NS >> 3)

typedef struct {
  const WplModel *model;
  WplChange *const *changes;
  guint n_changes;
  int64_t *shifts;
  guint next_edge;
  guint next_wait;
} Player;

/* How much later an operation starts, and what became of the delay before it. */
typedef struct {
  int64_t shift_ns;
  int64_t delay_ns;
  int64_t new_delay_ns;
} Start;

WplChange *
wpl_change_new (const WplModel *model,
                void (*edit) (const WplChange *, const WplModel *, WplOpId, WplEdit *))
{
  WplChange *change = g_new0 (WplChange, 1);

  change->ops = wpl_op_set_new (model);
  change->edit = edit;
  return change;
}

void
wpl_change_free (WplChange *change)
{
  g_free (change->data);
  g_free (change->ops);
  g_free (change);
}

void
wpl_edit_scale (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit)
{
  edit->duration_ns =
      llround (fmin ((double) edit->duration_ns * change->parameter, (double) MAX_SHIFT_NS));
}

void
wpl_edit_remove (const WplChange *change, const WplModel *model, WplOpId op, WplEdit *edit)
{
  edit->duration_ns = 0;
  edit->ignored |= 1U << WPL_EDGE_WAIT;
}

static inline void
apply_changes (const Player *player, WplOpId op, WplEdit *edit)
{
  for (guint i = 0; i < player->n_changes; i++)
    if (wpl_op_set_has (player->changes[i]->ops, op))
      player->changes[i]->edit (player->changes[i], player->model, op, edit);
}

static void
finish_wait (Player *player, const WplWait *wait)
{
  const WplModel *model = player->model;
  const WplOp *call = &model->ops[wait->call];
  const WplOpId *sources = &g_array_index (model->wait_sources, WplOpId, wait->first_source);
  WplEdit edit = {.duration_ns = wait->own_ns};

  apply_changes (player, wait->call, &edit);

  int64_t end_ns = call->start_ns + player->shifts[wait->call] + edit.duration_ns;
  int64_t tail_ns = MIN (wait->tail_ns, edit.duration_ns);

  for (uint32_t i = 0; i < wait->n_sources && !(edit.ignored & 1U << WPL_EDGE_WAIT); i++)
    end_ns = MAX (end_ns, model->ops[sources[i]].end_ns + player->shifts[sources[i]] + tail_ns);
  player->shifts[wait->call] = MIN (end_ns - call->end_ns, MAX_SHIFT_NS);
}

static inline Start
play (Player *player, WplOpId id)
{
  const WplModel *model = player->model;
  const WplOp *op = &model->ops[id];
  WplCauses causes;

  wpl_causes_init (&causes, model, id);
  player->next_edge =
      wpl_causes_add_edges (&causes, model, id, player->next_edge, model->edges->len);

  const WplCause *binding = wpl_causes_get_binding (&causes);
  int64_t delay_ns = binding->source ? MAX (op->start_ns - binding->time_ns, 0) : 0;
  WplEdit edit = {op->end_ns - op->start_ns, delay_ns};
  int64_t shift_ns = INT64_MIN;

  apply_changes (player, id, &edit);
  for (uint32_t i = 0; i < causes.n_causes; i++) {
    const WplCause *cause = &causes.causes[i];
    int64_t slack_ns = cause == binding ? delay_ns - edit.delay_ns : MAX (cause->slack_ns, 0);

    if (!(edit.ignored & 1U << cause->kind))
      shift_ns = MAX (shift_ns, player->shifts[cause->source] - slack_ns);
  }
  if (shift_ns == INT64_MIN)
    shift_ns = 0;

  gboolean is_waiting = !wpl_model_is_work (model, id) && op->wait;
  int64_t end_shift_ns =
      shift_ns + (is_waiting ? 0 : edit.duration_ns - (op->end_ns - op->start_ns));

  player->shifts[id] = CLAMP (end_shift_ns, -MAX_SHIFT_NS, MAX_SHIFT_NS);
  return (Start){shift_ns, delay_ns, edit.delay_ns};
}

static inline void
finish_waits (Player *player, WplOpId position)
{
  const WplWait *waits = (const WplWait *) player->model->waits->data;

  while (player->next_wait < player->model->waits->len &&
         waits[player->next_wait].position <= position)
    finish_wait (player, &waits[player->next_wait++]);
}

/* The run ends as long after its last call or work as it did. */
static int64_t
get_end_shift (const Player *player)
{
  const WplModel *model = player->model;
  int64_t recorded_ns = INT64_MIN;
  int64_t replayed_ns = INT64_MIN;

  for (guint i = 1; i < model->chains->len; i++) {
    const WplChain *chain = &g_array_index (model->chains, WplChain, i);

    if (chain->last && !chain->is_bystander) {
      recorded_ns = MAX (recorded_ns, model->ops[chain->last].end_ns);
      replayed_ns = MAX (replayed_ns, model->ops[chain->last].end_ns + player->shifts[chain->last]);
    }
  }
  return replayed_ns - recorded_ns;
}

typedef struct {
  WplOpId op;
  int sign; /* -1 for the start of a stretch */
  int64_t time_ns;
} Probe;

static int
compare_probes (gconstpointer a, gconstpointer b)
{
  WplOpId first = ((const Probe *) a)->op;
  WplOpId second = ((const Probe *) b)->op;

  return (first > second) - (first < second);
}

/* Ends with one that no operation reaches. */
static GArray *
list_probes (const GArray *extent)
{
  GArray *probes = g_array_new (FALSE, FALSE, sizeof (Probe));

  for (guint i = 0; i < extent->len; i++) {
    const WplStretch *stretch = &g_array_index (extent, WplStretch, i);

    if (stretch->start.op > 0)
      g_array_append_vals (probes, &(Probe){stretch->start.op, -1, stretch->start.time_ns}, 1);
    if (stretch->end.op > 0)
      g_array_append_vals (probes, &(Probe){stretch->end.op, 1, stretch->end.time_ns}, 1);
  }
  g_array_sort (probes, compare_probes);
  return g_array_append_vals (probes, &(Probe){UINT32_MAX}, 1);
}

/* A moment within a delay that was cut moves in proportion. */
static int64_t
get_probe_shift (const WplModel *model, const Probe *probe, Start start)
{
  if (start.new_delay_ns == start.delay_ns)
    return start.shift_ns;

  double share =
      (double) (model->ops[probe->op].start_ns - probe->time_ns) / (double) start.delay_ns;

  return start.shift_ns +
         llround (fmin (share, 1) * (double) (start.delay_ns - start.new_delay_ns));
}

WplReplay
wpl_replay_run (const WplModel *model, const GArray *extent, WplChange *const *changes,
                guint n_changes)
{
  Player player = {model, changes, n_changes, g_new0 (int64_t, model->n_ops), .next_wait = 1};
  g_autoptr (GArray) probes = list_probes (extent);
  const Probe *probe = (const Probe *) probes->data;
  __int128 duration_ns = wpl_extent_get_duration (extent);

  for (WplOpId id = 1; id <= model->n_ops; id++) {
    finish_waits (&player, id);

    Start start = id < model->n_ops ? play (&player, id) : (Start){get_end_shift (&player)};

    for (; probe->op == id; probe++)
      duration_ns += (__int128) probe->sign * get_probe_shift (model, probe, start);
  }
  return (WplReplay){(int64_t) CLAMP (duration_ns, 0, INT64_MAX), player.shifts};
}

int64_t
wpl_replay_predict (const WplModel *model, const GArray *extent, WplChange *const *changes,
                    guint n_changes)
{
  WplReplay replay = wpl_replay_run (model, extent, changes, n_changes);

  g_free (replay.shifts);
  return replay.duration_ns;
}
