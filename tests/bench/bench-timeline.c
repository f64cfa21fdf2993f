/* bench-timeline [FILE]: runs the real application, and times its first picture and then frames of
 * panning and zooming at every depth. timeline.py gives it a screen and a trace.
 *
 * A frame is timed from the start of GTK's frame cycle to its end, so it includes the wait for
 * queries, the painting, and GTK's own drawing onto the screen. "Exact" frames are those that did
 * not have to rescale an earlier result. What the slowest frames spend their time on tells a busy
 * machine from slow code.
 */
#include <math.h>
#include <sys/resource.h>

#include "base/paths.h"
#include "base/units.h"
#include "ui/application.h"
#include "ui/timeline/timeline-private.h"

#define FRAMES_PER_LEG 60
#define PAN_PX 16
/* Each leg zooms in by this much, and then pans as many frames. */
#define ZOOM_PER_LEG 10.0
#define LEAST_SPAN_NS 1000

typedef struct {
  double wall_ms; /* first, so that frames sort by it */
  double cpu_ms;
  double queued_ms; /* ready to run, with no processor free */
} Times;

typedef struct {
  GApplication *application;
  gboolean has_file;
  int64_t launch_us;
  Times frame_start;
  WplTimeline *timeline; /* once its first picture is there */
  gboolean finished;
  guint n_moves;
  gboolean moved;
  GArray *leg_ms;
  GArray *frames; /* of Times */
  GArray *cpu_ms;
  guint n_exact;
} Bench;

static int64_t
get_cpu_time (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

/* Of the calling thread. */
static Times
read_clocks (void)
{
  g_autofree char *statistics = NULL;
  const char *queued_ns = NULL;

  if (g_file_get_contents ("/proc/thread-self/schedstat", &statistics, NULL, NULL))
    queued_ns = strchr (statistics, ' ');
  return (Times){(double) g_get_monotonic_time () / 1e3,
                 (double) get_cpu_time (CLOCK_THREAD_CPUTIME_ID) / 1e3,
                 queued_ns != NULL ? g_ascii_strtod (queued_ns, NULL) / 1e6 : 0};
}

static double
get_peak_megabytes (void)
{
  struct rusage usage;

  getrusage (RUSAGE_SELF, &usage);
  return (double) usage.ru_maxrss * 1024 / 1e6;
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
get_percentile (GArray *values, double share)
{
  size_t index = (size_t) ceil (share * values->len) - 1;

  g_array_sort (values, compare_doubles);
  return *(double *) (void *) (values->data + index * g_array_get_element_size (values));
}

static void
report_tail (GArray *frames)
{
  guint count = frames->len / 20;
  Times mean = {0};

  g_array_sort (frames, compare_doubles);
  for (guint i = frames->len - count; i < frames->len; i++) {
    mean.wall_ms += g_array_index (frames, Times, i).wall_ms / count;
    mean.cpu_ms += g_array_index (frames, Times, i).cpu_ms / count;
    mean.queued_ms += g_array_index (frames, Times, i).queued_ms / count;
  }
  g_print ("the slowest 5%%, on average: %.1f ms running, %.1f ms waiting for a processor, %.1f ms "
           "for queries and the X server\n",
           mean.cpu_ms, mean.queued_ms, mean.wall_ms - mean.cpu_ms - mean.queued_ms);
}

static WplTimeline *
find_timeline (GtkWidget *root)
{
  g_autoptr (GQueue) widgets = g_queue_new ();

  for (GtkWidget *widget = root; widget != NULL; widget = g_queue_pop_head (widgets)) {
    if (WPL_IS_TIMELINE (widget))
      return WPL_TIMELINE (widget);
    for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      g_queue_push_tail (widgets, child);
  }
  return NULL;
}

static gboolean
is_exact (WplTimeline *timeline)
{
  return timeline->frame.quick.scene != NULL && !wpl_scene_loader_is_busy (&timeline->frame.quick);
}

static gboolean
on_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  Bench *bench = data;
  WplSpan span = bench->timeline->view.span;
  guint frame = bench->n_moves++ % (2 * FRAMES_PER_LEG);
  double width = wpl_timeline_get_regions (bench->timeline).chart.width;

  if (frame < FRAMES_PER_LEG) {
    span = wpl_span_zoom (span, pow (ZOOM_PER_LEG, -1.0 / FRAMES_PER_LEG), 0.4);
  } else {
    span = wpl_span_pan (span, PAN_PX / width);
  }
  wpl_timeline_move (bench->timeline, span, WPL_MOVE_DIRECT);
  bench->moved = TRUE;
  return !bench->finished;
}

static void
finish (Bench *bench)
{
  bench->finished = TRUE;
  g_application_quit (bench->application);
}

static void
report_leg (Bench *bench)
{
  int64_t length_ns = wpl_span_get_length (bench->timeline->view.span);
  g_autofree char *length = wpl_format_duration (length_ns);

  g_print ("  zoom to %s and pan:\tmedian %4.1f ms, p95 %4.1f ms, %3u%% exact\n", length,
           get_percentile (bench->leg_ms, 0.5), get_percentile (bench->leg_ms, 0.95),
           100 * bench->n_exact / bench->leg_ms->len);
  g_array_set_size (bench->leg_ms, 0);
  bench->n_exact = 0;
  if (length_ns > LEAST_SPAN_NS)
    return;
  g_print ("frames: p95 %.1f ms (target: 16 ms), worst %.1f ms; main thread's CPU time: median "
           "%.1f ms, p95 %.1f ms\n",
           get_percentile (bench->frames, 0.95), get_percentile (bench->frames, 1),
           get_percentile (bench->cpu_ms, 0.5), get_percentile (bench->cpu_ms, 0.95));
  report_tail (bench->frames);
  g_print ("memory after all frames: %.0f MB at its peak\n", get_peak_megabytes ());
  finish (bench);
}

static void
await_first_picture (Bench *bench)
{
  GtkWidget *window =
      GTK_WIDGET (gtk_application_get_active_window (GTK_APPLICATION (bench->application)));
  WplTimeline *timeline = find_timeline (window);
  double seconds = (double) (g_get_monotonic_time () - bench->launch_us) / 1e6;
  double cpu_seconds = (double) get_cpu_time (CLOCK_PROCESS_CPUTIME_ID) / 1e6;

  if (!bench->has_file) {
    g_print ("empty window: %.2f s (target: 0.5 s; CPU time %.2f s), %.0f MB\n", seconds,
             cpu_seconds, get_peak_megabytes ());
    finish (bench);
  } else if (timeline != NULL && is_exact (timeline)) {
    g_autofree char *count =
        wpl_format_count (wpl_trace_get_n_events (wpl_timeline_get_rows (timeline)->trace));

    g_print ("%s events to the first picture: %.2f s (target for 100M: 1 s; CPU time %.2f s), %.0f "
             "MB (target: 300 MB)\n",
             count, seconds, cpu_seconds, get_peak_megabytes ());
    g_print ("window %d×%d, timeline %d×%d with %u bands, %s\n", gtk_widget_get_width (window),
             gtk_widget_get_height (window), gtk_widget_get_width (timeline->surface),
             gtk_widget_get_height (timeline->surface), timeline->frame.quick.scene->plots->len,
             G_OBJECT_TYPE_NAME (gtk_native_get_renderer (GTK_NATIVE (window))));
    bench->timeline = timeline;
    gtk_widget_add_tick_callback (timeline->surface, on_tick, bench, NULL);
  }
}

static void
on_before_paint (Bench *bench)
{
  bench->frame_start = read_clocks ();
}

static void
on_after_paint (Bench *bench)
{
  Times now = read_clocks ();
  Times start = bench->frame_start;
  Times frame = {now.wall_ms - start.wall_ms, now.cpu_ms - start.cpu_ms,
                 now.queued_ms - start.queued_ms};

  if (bench->finished)
    return;
  if (bench->timeline == NULL) {
    await_first_picture (bench);
  } else if (bench->moved) {
    bench->moved = FALSE;
    bench->n_exact += is_exact (bench->timeline);
    g_array_append_val (bench->leg_ms, frame.wall_ms);
    g_array_append_val (bench->frames, frame);
    g_array_append_val (bench->cpu_ms, frame.cpu_ms);
    if (bench->leg_ms->len == 2 * FRAMES_PER_LEG)
      report_leg (bench);
  }
}

static void
on_realize (GtkWidget *window, Bench *bench)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (window);

  g_signal_connect_swapped (clock, "before-paint", G_CALLBACK (on_before_paint), bench);
  g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (on_after_paint), bench);
}

static gboolean
on_show (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer bench)
{
  GtkWidget *widget = g_value_get_object (values);

  if (!GTK_IS_APPLICATION_WINDOW (widget))
    return TRUE;
  on_realize (widget, bench);
  return FALSE;
}

static void
on_startup (GApplication *application, Bench *bench)
{
  g_type_class_unref (g_type_class_ref (GTK_TYPE_WIDGET));
  g_signal_add_emission_hook (g_signal_lookup ("map", GTK_TYPE_WIDGET), 0, on_show, bench, NULL);
}

int
main (int argc, char **argv)
{
  /* The monotonic time at which the program was started, so that loading it counts too. */
  const char *launch = g_getenv ("BENCH_LAUNCH_US");
  g_autoptr (WplApplication) application = wpl_application_new ();
  Bench bench = {
      .application = G_APPLICATION (application),
      .has_file = argc > 1,
      .launch_us = launch != NULL ? g_ascii_strtoll (launch, NULL, 10) : g_get_monotonic_time (),
      .leg_ms = g_array_new (FALSE, FALSE, sizeof (double)),
      .frames = g_array_new (FALSE, FALSE, sizeof (Times)),
      .cpu_ms = g_array_new (FALSE, FALSE, sizeof (double)),
  };

  wpl_i18n_init ();
  g_signal_connect (application, "startup", G_CALLBACK (on_startup), &bench);
  int status = g_application_run (bench.application, argc, argv);
  g_array_unref (bench.leg_ms);
  g_array_unref (bench.frames);
  g_array_unref (bench.cpu_ms);
  return status != 0 || !bench.finished;
}
