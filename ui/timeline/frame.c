/* Draws a frame: asks for its scenes, paints them into one image, and hands that to GTK. */
#include "ui/timeline/timeline-private.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#include "render/image.h"
#include "ui/colors.h"
#include "ui/timeline/hint-card.h"

/* How long a frame waits for its scenes before it makes do with the last ones. */
#define PATIENCE_US 5000
/* Until the user drags their edge, the titles take what a GPU's name needs, if there is room. */
#define TITLE_SHARE 0.26
#define MAX_DEFAULT_TITLE_WIDTH 260

#define WPL_TYPE_TIMELINE_SURFACE (wpl_timeline_surface_get_type ())
G_DECLARE_FINAL_TYPE (WplTimelineSurface, wpl_timeline_surface, WPL, TIMELINE_SURFACE, GtkWidget)

/* The part that takes the focus and the gestures, beneath the timeline's entry and buttons. */
struct _WplTimelineSurface {
  GtkWidget parent_instance;
  WplTimeline *timeline;
};

G_DEFINE_FINAL_TYPE (WplTimelineSurface, wpl_timeline_surface, GTK_TYPE_WIDGET)

void
wpl_timeline_redraw (WplTimeline *self)
{
  self->frame.dirty = TRUE;
  gtk_widget_queue_draw (self->surface);
}

void
wpl_timeline_restyle (WplTimeline *self)
{
  g_clear_pointer (&self->frame.palette, wpl_palette_free);
  g_clear_pointer (&self->frame.labels, wpl_labels_free);
  wpl_timeline_redraw (self);
}

const char *
wpl_timeline_get_font_family (WplTimeline *self)
{
  PangoContext *context = gtk_widget_get_pango_context (self->surface);
  const char *family =
      pango_font_description_get_family (pango_context_get_font_description (context));

  return family != NULL ? family : WPL_DEFAULT_FONT;
}

WplRegions
wpl_timeline_get_regions (WplTimeline *self)
{
  int width = gtk_widget_get_width (self->surface);
  int title_width =
      self->frame.title_width != 0
          ? self->frame.title_width
          : CLAMP ((int) (width * TITLE_SHARE), WPL_DEFAULT_TITLE_WIDTH, MAX_DEFAULT_TITLE_WIDTH);

  return wpl_layout_get_regions (self->content.layout, width, gtk_widget_get_height (self->surface),
                                 title_width, (int) gtk_adjustment_get_value (self->scroll));
}

WplPicture
wpl_timeline_get_picture (WplTimeline *self)
{
  WplDocument *document = self->document;
  WplRowTree *rows = wpl_timeline_get_rows (self);
  const WplTheme *theme = wpl_theme_get_current ();

  if (self->frame.palette == NULL && rows != NULL)
    self->frame.palette = wpl_palette_new (rows->trace, theme, self->frame.color_by);

  WplPicture picture = {
      .layout = self->content.layout,
      .regions = wpl_timeline_get_regions (self),
      .span = self->view.span,
      .run = self->view.run,
      .theme = theme,
      .palette = self->frame.palette,
      .quick = self->frame.quick.scene,
      .scanned = self->frame.scanned.scene,
      .overview = self->frame.overview.scene,
      .highlight = self->content.matches != NULL ? self->content.matches
                                                 : wpl_document_get_highlight (document),
      .path = self->path.legs,
      .range = self->pointer.band,
      .bookmarks = self->bookmarks,
      .selected = wpl_document_get_selected_event (document),
      .launch = self->focus.work != NULL ? &self->focus.launch : NULL,
      .work = self->focus.work,
      .focus = self->focus.spot,
  };
  if (wpl_span_get_length (picture.range) == 0 &&
      !wpl_document_get_range (document, &picture.range.start_ns, &picture.range.end_ns))
    picture.range = (WplSpan){0};
  return picture;
}

static void
load_scenes (WplTimeline *self, int scale)
{
  WplPicture picture = wpl_timeline_get_picture (self);
  WplRowTree *rows = picture.layout->rows;
  g_autoptr (GArray) bands = wpl_layout_list_bands (picture.layout, &picture.regions, 0);
  int width = (int) picture.regions.chart.width;
  WplScene *quick = wpl_scene_new (WPL_SCENE_QUICK, rows, picture.span, width, scale, NULL);
  WplScene *scanned =
      wpl_scene_new (WPL_SCENE_SCANNED, rows, picture.span, width, scale, picture.highlight);
  /* A scan that was not quick the last time is not waited for now. */
  gboolean scan_is_slow = wpl_scene_loader_is_busy (&self->frame.scanned);
  /* A growing trace must not interrupt scans, or a slow one would never end. */
  gboolean interrupt =
      !self->view.following && (self->view.tick != 0 || self->pointer.drag != WPL_DRAG_NONE ||
                                !wpl_document_is_recording (self->document));
  int64_t deadline_us = g_get_monotonic_time () + PATIENCE_US;

  wpl_scene_add_bands (quick, bands);
  wpl_scene_add_bands (scanned, bands);
  wpl_scene_loader_request (&self->frame.quick, quick, FALSE);
  wpl_scene_loader_request (&self->frame.scanned, scanned, interrupt);
  wpl_scene_loader_request (&self->frame.overview,
                            wpl_scene_new_overview (rows, picture.run, width, scale), FALSE);
  wpl_scene_loader_wait (&self->frame.quick, deadline_us);
  wpl_scene_loader_wait (&self->frame.scanned, scan_is_slow ? 0 : deadline_us);
  wpl_scene_loader_wait (&self->frame.overview, deadline_us);
}

/* Returns a surface through which to paint the frame's image, or NULL if it is too large.
 *
 * GTK records a drawing, and replays it later in the frame. If the image were changed or freed in
 * the ordinary way, Cairo would copy it for the last frame's recording, which is never replayed
 * again. That and clearing a new image take a quarter of a frame. So one image is kept, and painted
 * through a second surface that shares its pixels. */
static cairo_surface_t *
open_image (WplTimeline *self, int width, int height)
{
  cairo_surface_t *image = self->frame.image;

  if (image == NULL || cairo_image_surface_get_width (image) != width ||
      cairo_image_surface_get_height (image) != height) {
    g_clear_pointer (&self->frame.image, cairo_surface_destroy);
    image = self->frame.image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);
    cairo_surface_mark_dirty (image);
  }
  if (cairo_surface_status (image) != CAIRO_STATUS_SUCCESS)
    return NULL;
  return cairo_image_surface_create_for_data (cairo_image_surface_get_data (image),
                                              CAIRO_FORMAT_RGB24, width, height,
                                              cairo_image_surface_get_stride (image));
}

/* A texture would be converted pixel by pixel by the Cairo renderer of GTK 4.8. */
static void
append_image (GtkSnapshot *snapshot, cairo_surface_t *image, const WplRegions *regions, int scale)
{
  cairo_t *cr = gtk_snapshot_append_cairo (
      snapshot, &GRAPHENE_RECT_INIT (0, 0, regions->width, regions->height));

  cairo_scale (cr, 1.0 / scale, 1.0 / scale);
  cairo_set_source_surface (cr, image, 0, 0);
  cairo_pattern_set_filter (cairo_get_source (cr), CAIRO_FILTER_NEAREST);
  cairo_rectangle (cr, 0, 0, regions->width * scale, regions->height * scale);
  cairo_fill (cr);
  cairo_destroy (cr);
}

/* Nothing is looked up while the view moves: it would be gone before it could be read. */
static void
add_hover (WplTimeline *self, WplPicture *picture)
{
  double x = self->pointer.x;
  double y = self->pointer.y;
  gboolean still = self->view.tick == 0 && !self->pointer.dragged &&
                   (self->popover == NULL || !gtk_widget_get_visible (self->popover));

  wpl_hint_clear (&self->frame.hint);
  if (!self->pointer.inside || !still || picture->layout == NULL)
    return;
  picture->hover = wpl_pick_at (picture, x, y);
  picture->has_pointer = x >= picture->regions.chart.x && y >= picture->regions.ruler.y;
  picture->pointer_x = x;
  self->frame.hint = wpl_hint_at (picture, &picture->hover, x, y);
}

static void
wpl_timeline_surface_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  WplTimeline *self = WPL_TIMELINE_SURFACE (widget)->timeline;
  int scale = gtk_widget_get_scale_factor (widget);
  int width = gtk_widget_get_width (widget);
  int height = gtk_widget_get_height (widget);
  WplCanvas canvas;

  if (width < 2 || height < 2)
    return;
  cairo_surface_t *image = open_image (self, width * scale, height * scale);
  if (image == NULL)
    return;
  if (self->content.layout != NULL)
    load_scenes (self, scale);
  if (self->frame.labels == NULL)
    self->frame.labels = wpl_labels_new (wpl_timeline_get_font_family (self), scale);

  WplPicture picture = wpl_timeline_get_picture (self);
  add_hover (self, &picture);
  wpl_canvas_begin (&canvas, image, self->frame.labels, width, height);
  wpl_picture_paint (&picture, &canvas);
  wpl_canvas_end (&canvas);
  cairo_surface_destroy (image);
  append_image (snapshot, self->frame.image, &picture.regions, scale);
  if (self->frame.hint.title != NULL)
    wpl_hint_card_snapshot (widget, snapshot, &self->frame.hint, self->pointer.x, self->pointer.y);
  self->frame.dirty = FALSE;
}

static void
wpl_timeline_surface_system_setting_changed (GtkWidget *widget, GtkSystemSetting setting)
{
  GTK_WIDGET_CLASS (wpl_timeline_surface_parent_class)->system_setting_changed (widget, setting);
  wpl_timeline_restyle (WPL_TIMELINE_SURFACE (widget)->timeline);
}

static void
wpl_timeline_surface_class_init (WplTimelineSurfaceClass *class)
{
  GTK_WIDGET_CLASS (class)->snapshot = wpl_timeline_surface_snapshot;
  GTK_WIDGET_CLASS (class)->system_setting_changed = wpl_timeline_surface_system_setting_changed;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (class), "surface");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (class), GTK_ACCESSIBLE_ROLE_TREE_GRID);
}

static void
wpl_timeline_surface_init (WplTimelineSurface *surface)
{
  gtk_widget_set_focusable (GTK_WIDGET (surface), TRUE);
  gtk_widget_set_overflow (GTK_WIDGET (surface), GTK_OVERFLOW_HIDDEN);
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (surface), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Timeline"),
      GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
      _ ("Arrow keys step through rows and events. W and S zoom, and A and D pan."), -1);
}

GtkWidget *
wpl_timeline_surface_new (WplTimeline *self)
{
  WplTimelineSurface *surface = g_object_new (WPL_TYPE_TIMELINE_SURFACE, NULL);

  surface->timeline = self;
  return GTK_WIDGET (surface);
}

void
wpl_timeline_init_frame (WplTimeline *self)
{
  self->frame.quick.widget = self->surface;
  self->frame.scanned.widget = self->surface;
  self->frame.overview.widget = self->surface;
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (wpl_timeline_restyle), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->surface, "notify::scale-factor",
                            G_CALLBACK (wpl_timeline_restyle), self);
  g_signal_connect_swapped (self->scroll, "value-changed", G_CALLBACK (wpl_timeline_redraw), self);
  g_signal_connect_object (self->document, "highlight-changed", G_CALLBACK (wpl_timeline_redraw),
                           self, G_CONNECT_SWAPPED);
}

void
wpl_timeline_clear_frame (WplTimeline *self)
{
  g_signal_handlers_disconnect_by_data (adw_style_manager_get_default (), self);
  wpl_scene_loader_clear (&self->frame.quick);
  wpl_scene_loader_clear (&self->frame.scanned);
  wpl_scene_loader_clear (&self->frame.overview);
  g_clear_pointer (&self->frame.image, cairo_surface_destroy);
  g_clear_pointer (&self->frame.palette, wpl_palette_free);
  g_clear_pointer (&self->frame.labels, wpl_labels_free);
  wpl_hint_clear (&self->frame.hint);
}
